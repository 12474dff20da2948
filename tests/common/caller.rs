//! A C `main` that calls exported programs through their headers, and the Rust end of its pipe.
//! It is the same for every back end.

use super::data::Data;
use nikola::{Error, ErrorKind, Result};
use nikola_core::export::c_type;
use nikola_core::ir::{Function, Type};
use std::io::{Seek, Write};
use std::process::Command;

/// What a caller must know of an exported program.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub params: Vec<Type>,
    pub results: Vec<Type>,
}

impl Signature {
    pub fn of(name: &str, function: &Function) -> Self {
        let [params, results] = [&function.body().params, &function.body().yields];
        Self { name: name.into(), params: function.types(params), results: function.types(results) }
    }

    fn call(&self) -> String {
        let mut text = format!("{}(context", self.name);
        for (k, param) in self.params.iter().enumerate() {
            let read = if param.is_array() { "" } else { "*" };
            text += &format!(", {read}(const {} *)in[{k}].data", c_type(param.scalar));
            text.extend((0..param.rank()).map(|axis| format!(", in[{k}].shape[{axis}]")));
        }
        for (k, result) in self.results.iter().enumerate() {
            text += &match result.is_array() {
                true => format!(", (nikola_{}_array *)out[{k}].target", result.scalar),
                false => format!(", ({} *)out[{k}].storage", c_type(result.scalar)),
            };
        }
        text + ")"
    }
}

/// The source of a `main` that can call each of `programs`. It is both C and C++.
pub fn main_source(programs: &[Signature]) -> String {
    let include = |program: &Signature| format!("#include \"{}.h\"\n", program.name);
    let case = |(number, program): (usize, &Signature)| {
        format!("  case {number}: *release = {}_free; return {};\n", program.name, program.call())
    };
    format!(
        "{}\n{}\n\
         static nikola_status call_program(int64_t number, nikola_context *context,\n    \
         const any_array *in, const any_result *out, free_function *release) {{\n  \
         (void)in, (void)out;\n  switch (number) {{\n{}  }}\n  abort();\n}}\n",
        programs.iter().map(include).collect::<String>(),
        include_str!("caller.c"),
        programs.iter().enumerate().map(case).collect::<String>(),
    )
}

/// One call, with a context of its own.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// Its position among the programs.
    pub program: usize,
    pub inputs: Vec<Data>,
    /// The elements of the caller's storage for each result. Those past its end are allocated.
    pub capacities: Vec<usize>,
    pub threads: i32,
    pub block_bytes: Option<usize>,
    /// How far the block starts past an address that `malloc` gave.
    pub block_offset: usize,
    pub scratch_percent: i32,
}

impl Call {
    pub fn new(program: usize, inputs: &[Data]) -> Self {
        Self { program, inputs: inputs.into(), ..Self::default() }
    }

    fn request(&self, signature: &Signature) -> Vec<u8> {
        assert_eq!(self.inputs.iter().map(Data::ty).collect::<Vec<_>>(), signature.params);
        let words = |words: &[i64]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let or_none = |count: Option<&usize>| count.map_or(-1, |&count| count as i64);
        let mut request: Vec<u8> = words(&[
            self.program as i64,
            self.threads.into(),
            self.scratch_percent.into(),
            or_none(self.block_bytes.as_ref()),
            self.block_offset as i64,
            self.inputs.len() as i64,
        ]);
        for Data { scalar, shape, words: elements } in &self.inputs {
            let mut head = shape.clone();
            head.resize(6, 0);
            head.push((elements.len() * scalar.size()) as i64);
            request.extend(words(&head));
            elements.iter().for_each(|word| request.extend(&word.to_le_bytes()[..scalar.size()]));
        }
        request.extend(words(&[signature.results.len() as i64]));
        for (number, ty) in signature.results.iter().enumerate() {
            let capacity = or_none(self.capacities.get(number));
            request.extend(words(&[ty.rank() as i64, ty.scalar.size() as i64, capacity]));
        }
        request
    }
}

fn take(reply: &mut &[u8], bytes: usize) -> u64 {
    let mut word = [0; 8];
    word[..bytes].copy_from_slice(reply.split_off(..bytes).expect("the reply is whole"));
    u64::from_le_bytes(word)
}

/// A failure's message holds its place. `NIKOLA_ARGUMENT` becomes `ErrorKind::Program`.
fn answer(reply: &mut &[u8], signature: &Signature) -> Result<Vec<Data>> {
    use ErrorKind::*;
    let (status, length) = (take(reply, 8) as usize, take(reply, 8) as usize);
    let message = str::from_utf8(reply.split_off(..length).expect("the reply is whole")).unwrap();
    assert_eq!(status == 0, message.is_empty(), "status {status} comes with {message:?}");
    if status > 0 {
        let kinds = [
            Index,
            DivisionByZero,
            Shape,
            Size,
            Memory,
            Assertion,
            Program,
            Limit,
            Unavailable,
            Internal,
        ];
        return Err(Error::new(kinds[status - 1], message));
    }
    let result = |ty: &Type| {
        let mut shape: Vec<_> = (0..6).map(|_| take(reply, 8) as i64).collect();
        assert!(shape.drain(ty.rank()..).all(|extent| extent == 0));
        let words = (0..shape.iter().product()).map(|_| take(reply, ty.scalar.size())).collect();
        Data { scalar: ty.scalar, shape, words }
    };
    Ok(signature.results.iter().map(result).collect())
}

/// Makes `calls` in one process, which `command` starts from the `main` of `programs`.
pub fn run(
    command: &mut Command,
    programs: &[Signature],
    calls: &[Call],
) -> Vec<Result<Vec<Data>>> {
    let mut requests = tempfile::tempfile().unwrap();
    for call in calls {
        requests.write_all(&call.request(&programs[call.program])).unwrap();
    }
    requests.rewind().unwrap();
    let output = command.stdin(requests).output();
    let output = output.unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{} from {command:?}:\n{said:.3000}", output.status);
    let reply = &mut &output.stdout[..];
    calls.iter().map(|call| answer(reply, &programs[call.program])).collect()
}
