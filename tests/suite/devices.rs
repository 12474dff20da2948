//! The devices that the suite runs on, and the targets that have none.

use crate::common::is_soak;
use crate::common::toolchain::Toolchain;
use crate::expect::Mark;
use nikola::prelude::*;
use nikola::{Buffer, Error, ErrorKind};
use nikola_core::cpu::{CpuBackend, Isa};
use std::any::TypeId;

pub fn cpu() -> Device<Cpu> {
    Cpu::new().unwrap()
}

pub fn is_interpreter<B: Target>() -> bool {
    TypeId::of::<B>() == TypeId::of::<Interp>()
}

fn other_cpus() -> Vec<(String, Device<Cpu>)> {
    let of_width = |(isa, threads): (Isa, usize)| {
        let device = Device::<Cpu>::new(CpuBackend::new(isa)).with_threads(threads);
        (format!("{isa:?} on {threads} thread(s)"), device)
    };
    let widths = Isa::runnable().into_iter().zip([7, 2, 1].into_iter().cycle()).map(of_width);
    let others = [
        ("on 1 thread", cpu().with_threads(1)),
        ("unoptimised", cpu().unoptimised()),
        ("under the sanitizers", Device::new(Toolchain::sanitized(Isa::native()))),
        ("by clang", Device::new(Toolchain::plain("clang", Isa::native()))),
        ("as NEON, in an emulator", Device::new(Toolchain::neon())),
    ];
    widths.chain(others.map(|(name, device)| (name.into(), device))).collect()
}

/// Runs the test in the module `path` on one of them, which its name picks, or in the long form on all.
pub fn on_other_cpus(path: &str, test: fn(&Device<Cpu>)) {
    let all = other_cpus();
    let picked = path.bytes().map(usize::from).sum::<usize>() % all.len();
    for (name, device) in if is_soak() { &all[..] } else { &all[picked..=picked] } {
        println!("{name}");
        test(device);
    }
}

#[test]
fn each_target_has_aliases_for_its_own_types() {
    use nikola::{cpu, cuda, fpga, interp};
    macro_rules! same {
        ($($module:ident $Tag:ident),*) => {$(assert_eq!(
            TypeId::of::<($module::Exp<u8>, $module::Vector<u8>, $module::Matrix<u8>, $module::Ix)>(),
            TypeId::of::<(Exp<$Tag, u8>, Vector<$Tag, u8>, Matrix<$Tag, u8>, Ix<$Tag>)>(),
        );)*};
    }
    same!(cpu Cpu, cuda Cuda, fpga Fpga, interp Interp);

    let pick = |xs: cpu::Vector<f32>, i: cpu::Ix| -> cpu::Exp<f32> { xs.at(i) };
    assert_eq!(self::cpu().compile(pick).unwrap().call(&[1.0, 2.0], 1).unwrap(), 2.0);
}

#[test]
fn a_compiled_program_outlives_its_device_and_serves_many_threads() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let device = shareable(cpu().with_threads(3));
    let total = |xs: Vector<Cpu, i64>, k: Ix<Cpu>| (xs / k).sum();
    let program = shareable(device.compile(total).unwrap());
    let xs: Vec<i64> = (0..300_000).collect();
    let resident: Buffer<Cpu, i64, 1> = shareable(device.upload(&xs).unwrap());
    drop(device);
    std::thread::scope(|scope| {
        for k in 0..8 {
            let (program, xs, resident) = (program.clone(), &xs, &resident);
            // The thread with k = 0 fails, which must not reach the others.
            scope.spawn(move || {
                let wanted = (k != 0).then(|| xs.iter().map(|x| x / k).sum());
                for _ in 0..4 {
                    let outcome: Result<i64, Error> = shareable(program.call(resident, k));
                    assert_eq!(outcome.ok(), wanted);
                }
            });
        }
    });
}

#[test]
fn a_call_may_come_from_inside_a_rayon_pool() {
    use rayon::prelude::*;
    let program = cpu().compile(|n: Ix<Cpu>| iota(n).map(|i| i % 7).sum()).unwrap();
    let sizes = [0, 100_000, 400_001, 17, 250_000, 300_000];
    let wanted = sizes.map(|n| (0..n).map(|i| i % 7).sum::<i64>());
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let sums = || sizes.par_iter().map(|&n| program.call(n).unwrap()).collect::<Vec<_>>();
        assert_eq!(pool.install(sums), wanted);
    }
}

#[test]
fn too_many_threads_are_refused() {
    let (here, device) = (Mark::default(), cpu().with_threads(1025));
    let outcome = here.mark(device.compile(|x: Ix<Cpu>| x));
    here.fails(outcome, ErrorKind::Limit, &["1025", "1024"]);
    assert_eq!(device.with_threads(0).compile(|x: Ix<Cpu>| x).unwrap().call(3).unwrap(), 3);
}
