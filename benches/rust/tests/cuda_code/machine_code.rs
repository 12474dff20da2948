//! What NVIDIA's tools say of a compiled program.

use nikola::{Compiled, Cuda};
use std::path::PathBuf;
use std::process::Command;

pub fn tools() -> Option<PathBuf> {
    std::env::var_os("NIKOLA_CUDA_TOOLS").map(PathBuf::from)
}

/// One variant of a kernel.
pub struct Function {
    pub name: String,
    /// Each instruction's name, with its modifiers: `LDG.E.128.CONSTANT`.
    opcodes: Vec<String>,
}

impl Function {
    pub fn has(&self, operation: &str) -> bool {
        self.opcodes.iter().any(|opcode| opcode.split('.').next() == Some(operation))
    }

    /// How many of its instructions are the 128-bit form of `operation`.
    pub fn wide(&self, operation: &str) -> usize {
        let is_wide = |opcode: &&String| {
            let mut parts = opcode.split('.');
            parts.next() == Some(operation) && parts.any(|part| part == "128")
        };
        self.opcodes.iter().filter(is_wide).count()
    }
}

/// The opcode of a line such as `/*0040*/ @!P0 LDG.E R2, [R4] ;`.
fn opcode(line: &str) -> Option<String> {
    let (_, instruction) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    instruction.split_whitespace().find(|word| !word.starts_with('@')).map(String::from)
}

pub fn disassemble<Sig>(program: &Compiled<Cuda, Sig>) -> Vec<Function> {
    let cubin = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&cubin, program.cubin().unwrap()).unwrap();
    let bin = tools().expect("the tools are known").join("bin");
    let mut command = Command::new(bin.join("cuobjdump"));
    command.arg("--dump-sass").arg(cubin.path()).env("NVDISASM_PATH", &bin);
    let output = command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let function = |text: &str| Function {
        name: text.lines().next().unwrap_or_default().trim().into(),
        opcodes: text.lines().filter_map(opcode).collect(),
    };
    String::from_utf8(output.stdout).unwrap().split("Function : ").skip(1).map(function).collect()
}

/// Each function, with the bytes of registers that ptxas stores to the stack for want of room.
pub fn spills<Sig>(program: &Compiled<Cuda, Sig>) -> Vec<(String, usize)> {
    let spill = |text: &str| {
        let (before, _) = text.split_once(" bytes spill stores").expect("ptxas counts spills");
        let mut words = before.split_whitespace();
        (words.next().unwrap().into(), words.next_back().unwrap().parse().unwrap())
    };
    program.compile_log().unwrap().split("Function properties for ").skip(1).map(spill).collect()
}

/// The number of kernels that `explain` gives.
pub fn kernels<Sig>(program: &Compiled<Cuda, Sig>) -> usize {
    let explanation = program.explain();
    let (_, rest) = explanation.split_once("kernels: ").expect("it counts the kernels");
    rest.split(',').next().unwrap().parse().unwrap()
}
