//! Random programs as exported C, whose own runtime takes the place of Rust's.

use crate::campaign::campaign;
use crate::common::caller::{Call, Signature};
use crate::common::exported::{Cc, Project, export};
use crate::program::Scale;
use crate::verdicts;

#[test]
#[ignore = "needs gcc, clang, qemu and cross compilers"]
fn exported_c_gives_the_same_bits() {
    let compilers = [Cc::GCC, Cc::CLANG, Cc::RISCV64, Cc::AARCH64, Cc::SANITIZED];
    for (first, count, scale) in
        [(71_000_000, 3, Scale::EACH_SMALL), (72_000_003, 2, Scale::VECTORS)]
    {
        campaign(first, count, scale, |seed, program| {
            let cc = compilers[seed as usize % compilers.len()];
            let files =
                export("program", &program.function, None).map_err(|why| why.to_string())?;
            let signatures = vec![Signature::of("program", &program.function)];
            let project = Project::new(cc, signatures, |folder| files.write_to(folder).unwrap());
            let call = |(k, inputs): (usize, &Vec<_>)| Call {
                threads: 3,
                block_bytes: k.is_multiple_of(2).then_some(1 << 24),
                ..Call::new(0, inputs)
            };
            let answers =
                project.caller()(&program.inputs.iter().enumerate().map(call).collect::<Vec<_>>());
            match verdicts(program)
                .iter()
                .zip(&answers)
                .find_map(|(it, answer)| it.objection(answer))
            {
                Some(objection) => Err(format!("under {}, {objection}", cc.command)),
                None => Ok(()),
            }
        });
    }
}
