//! `source()` and `explain()`.

use crate::common::data::Data;
use crate::common::engine::{Engine, THREADS};
use crate::devices::cpu;
use crate::expect::Mark;
use nikola::prelude::*;
use nikola_core::text;
use nikola_lang::table::ScalarType;

#[test]
fn the_interpreters_source_is_ir_that_parses() {
    let (here, device) = (Mark::default(), Interp::new().unwrap());
    let program =
        device.compile(|xs: Vector<Interp, f32>, i: Ix<Interp>| here.mark(xs.at(i))).unwrap();
    let parsed = text::parse(program.source(), "source.nk").unwrap();
    assert_eq!(text::print(&parsed), program.source());
    assert!(program.source().replace('"', "").contains(&here.place()), "{}", program.source());
    assert!(program.explain().contains("interpreter"));
}

#[test]
fn the_cpu_names_the_line_of_each_kernel() {
    let (first, second) = (Mark::default(), Mark::default());
    let program = |xs: Vector<Cpu, f32>| {
        let total = first.mark(xs.sum());
        second.mark(xs / total)
    };
    let program = cpu().compile(program).unwrap();
    for text in [program.source(), &program.explain()] {
        assert!(text.contains(&first.place()) && text.contains(&second.place()), "{text}");
    }
    assert!(program.source().contains("vector_size"), "{}", program.source());
}

#[test]
fn a_program_has_the_same_source_each_time() {
    let source = || {
        let program =
            |xs: Vector<Cpu, f32>, n: Ix<Cpu>| for_loop(n, xs, |_, a| a / a.sum() + xs.exp());
        cpu().compile(program).unwrap().source().to_owned()
    };
    assert_eq!(source(), source());
}

/// A file's name goes into comments of the C. Each of these would end a comment, or carry it on.
#[test]
fn an_awkward_file_name_stays_text() {
    let names =
        ["a */ oops /* b", "a\n#error oops", "a\r#error oops", "a\\", "a??/", "*\\\n/ \"%s\0é"];
    for name in names {
        let ir = format!(
            "nikola 1 fn(xs: i64[], n: i64) {{
               ys = sweep i in n {{ x = xs[i] @ {name:?}:7:1 yield x + 1 }} -> store @ {name:?}:6:1
               return ys
             }}"
        );
        let function = text::parse(&ir, name).unwrap();
        let loaded = Engine::cpu().build(&function).unwrap().load(&THREADS[0]).unwrap();
        let run = |n| {
            loaded.run(&[Data::vector(ScalarType::I64, vec![4]), Data::scalar(ScalarType::I64, n)])
        };
        assert_eq!(run(1).unwrap()[0].words, [5]);
        let error = run(2).unwrap_err();
        assert_eq!((error.file(), error.line()), (Some(name), Some(7)));
    }
}
