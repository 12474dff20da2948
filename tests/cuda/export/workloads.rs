//! The benchmark's 16 workloads, linked into one binary.

use crate::common::caller::{self, Call, Signature};
use crate::common::engine::Verdict;
use crate::common::inputs::of_workload;
use crate::common::nvcc::Project;
use nikola::{Cuda, Export, Exported, Program};
use nikola_core::ir::Function;
use nikola_core::reify::reify;
use rayon::prelude::*;
use std::panic::Location;
use std::process::Command;

fn export<Args>(name: &str, program: impl Program<Cuda, Args> + Copy) -> (Function, Exported) {
    let function = reify(&program.trace(Location::caller().into()).unwrap());
    (function, Export::new(name).cuda(program).unwrap())
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn all_give_the_interpreters_bits() {
    let (workloads, mut project) = (crate::each_workload!(export), Project::default());
    let mut signatures = Vec::new();
    for (name, (function, exported)) in &workloads {
        exported.write_to(project.folder()).unwrap();
        signatures.push(Signature::of(name, function));
    }
    let binary = project.link_caller(&signatures);
    workloads.par_iter().enumerate().for_each(|(number, (name, (function, _)))| {
        let call = Call::new(number, &of_workload(name));
        let verdict = Verdict::of(function, &call.inputs);
        assert!(verdict.outcome.is_ok(), "{name}");
        let answers = caller::run(&mut Command::new(binary.get_program()), &signatures, &[call]);
        assert_eq!(verdict.objection(&answers[0]), None, "{name}");
    });
}
