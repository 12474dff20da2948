//! Programs whose traffic can be worked out.

use crate::programs::{self, Program, count, keys, ones};
use nikola::ErrorKind;
use nikola_core::cpu::replay::{Geometry, Traffic};
use nikola_core::cpu::{CpuBackend, Isa};

fn native() -> CpuBackend {
    CpuBackend::new(Isa::native())
}

/// Vector moves, masked ends, stores that go around a real cache, and `memcpy` each need their own
/// way into the model. Each line here is touched in one go, so it misses once.
fn every_kind_of_access_is_seen(compiler: &str) {
    let copy = "fn(xs: f32[]) { ys = sweep i in 1 { yield 0, 5f32 } -> scatter(xs) return ys }";
    let fill = "fn(n: i64) { xs = sweep i in n { yield i } -> store return xs }";
    for isa in Isa::runnable().into_iter().filter(|isa| !matches!(isa, Isa::Portable(_))) {
        let backend = CpuBackend::new(isa).with_compiler(compiler);
        let traffic = |it: Program| it.replay_on(&backend)(Geometry::default()).unwrap().total;
        let vectors = 1025_u64.div_ceil(isa.width() as u64 / 4);
        let wanted = Traffic {
            reads: 2 * vectors,
            writes: vectors,
            read_misses: 130,
            write_misses: 65,
            further_misses: 0,
        };
        assert_eq!(traffic(programs::map(1025)), wanted, "{isa}");

        let streamed = traffic(Program::new("fill", fill, [count(1 << 21)]));
        assert_eq!([streamed.reads, streamed.write_misses], [0, 1 << 18], "{isa}");

        let copied = traffic(Program::new("copy", copy, [ones(&[16_000])]));
        assert!((1000..1005).contains(&copied.read_misses), "{isa}: {copied:?}");
        assert!((1000..2005).contains(&copied.write_misses), "{isa}: {copied:?}");
    }
}

#[test]
fn every_kind_of_access_is_seen_with_cc() {
    every_kind_of_access_is_seen("cc");
}

#[test]
#[ignore = "needs clang"]
fn every_kind_of_access_is_seen_with_clang() {
    every_kind_of_access_is_seen("clang");
}

#[test]
fn each_kernel_has_its_own_count_and_finds_what_the_last_one_left() {
    let text = "fn(xs: f32[], turns: i64) {
        top = sweep i in extent(xs, 0) { yield xs[i] } -> reduce(0) max
        last = for turn in turns with mean = top {
          sum = sweep i in extent(xs, 0) { yield xs[i] - mean } -> reduce(0) add
          yield sum }
        return last }";
    let program = Program::new("passes", text, [ones(&[16_384]), count(3)]);
    let mut replay = program.replay_on(&native());
    let mut kernels = |cache: &str| {
        let report = replay(cache.parse().unwrap()).unwrap();
        // To the nearest whole pass, since a reduction has a few lines of its own.
        let passes = |traffic: Traffic| (traffic.misses() + 16) / 1024;
        assert_eq!(passes(report.total), report.kernels.iter().map(|it| passes(it.traffic)).sum());
        report
            .kernels
            .iter()
            .map(|it| (it.site.line, it.runs, passes(it.traffic)))
            .collect::<Vec<_>>()
    };
    assert_eq!(kernels("96KB,8,64"), [(2, 1, 1), (4, 3, 0)]);
    assert_eq!(kernels("48KB,8,64"), [(4, 3, 3), (2, 1, 1)]);
}

#[test]
fn the_counts_do_not_depend_on_where_the_arguments_lie() {
    let cache = "8KB,1,64".parse().unwrap();
    // They are alive together, so no two have an array in one place.
    let programs = [programs::gather(), programs::gather(), programs::gather()];
    let reports = programs.each_ref().map(|program| program.replay_on(&native())(cache).unwrap());
    assert!(reports[0].total.misses() > 400_000);
    assert!(reports.iter().all(|report| *report == reports[0]), "{reports:#?}");
}

#[test]
fn a_replay_fails_as_the_program_does() {
    let text = "fn(xs: f32[], keys: u32[], n: i64) {
        ys = sweep i in n { yield xs[keys[i] as i64] } -> store
        return ys }";
    for (n, kind) in [(100, ErrorKind::Index), (1 << 50, ErrorKind::Memory)] {
        let inputs = [ones(&[3]), keys(100, |rng| rng.u32(..9)), count(n)];
        let program = Program::new("faulty", text, inputs);
        let error = program.replay_on(&native())(Geometry::default()).unwrap_err();
        assert_eq!((error.kind(), error.line()), (kind, Some(2)), "{error}");
    }
}
