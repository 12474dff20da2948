//! Holds the model to cachegrind, which watches the very library that `Cpu` loads.

use crate::common::is_soak;
use crate::programs::{self, Program};
use nikola_core::backend::{Artifact, Backend, Options};
use nikola_core::cpu::replay::{Geometry, Traffic};
use nikola_core::cpu::{CpuBackend, Isa};
use rayon::prelude::*;
use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use tempfile::TempDir;

const DRIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/driver.c");
const HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/nikola-core/src/cpu/include");

/// How far the misses may be from cachegrind's, which also has the stack in its cache.
/// Among the long form's caches is one where a product is 5% apart.
fn tolerance() -> f64 {
    if is_soak() { 0.08 } else { 0.05 }
}

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// A program's real code and its input, in files.
struct Subject {
    artifact: Artifact,
    folder: TempDir,
}

impl Subject {
    fn new(program: &Program, backend: &CpuBackend) -> Self {
        let artifact = backend.build(program.function.clone(), &Options::default()).unwrap();
        let words =
            |words: &[i64]| words.iter().flat_map(|it| it.to_ne_bytes()).collect::<Vec<_>>();
        let mut input = words(&[program.inputs.len() as i64]);
        for array in &program.inputs {
            let (argument, bytes) =
                (array.as_argument(), if array.ty().is_array() { array.as_bytes() } else { &[] });
            input.extend(words(
                &[&[argument.bits as i64], &argument.shape[..], &[bytes.len() as i64]].concat(),
            ));
            input.extend(bytes);
        }
        input.extend(words(&[artifact.interface.results.len() as i64]));
        for outlet in &artifact.interface.results {
            input.extend(words(&[outlet.ty.rank() as i64, outlet.ty.scalar.size() as i64]));
        }
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::write(folder.path().join("input"), input).unwrap();
        fs::write(folder.path().join("program.so"), &artifact.code).unwrap();
        Self { artifact, folder }
    }

    /// The accesses and the misses of the program's own functions and its copies, by cachegrind.
    fn watch(&self, driver: &Path, cache: Geometry) -> [u64; 2] {
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=counts"]);
        valgrind.arg(format!("--D1={},{},{}", cache.bytes(), cache.ways(), cache.line()));
        valgrind.args(["--I1=32768,8,64", "--LL=65536,1,64", "--vgdb=no", "--read-inline-info=no"]);
        valgrind.arg(driver).arg("./program.so").current_dir(&self.folder);
        succeed(valgrind.stdin(File::open(self.folder.path().join("input")).unwrap()));

        let is_break = |c: char| !c.is_alphanumeric() && c != '_';
        let code = self.artifact.source.lines().filter(|line| line.starts_with("NK_"));
        let names: HashSet<_> = code.flat_map(|line| line.split(is_break)).collect();
        let text = fs::read_to_string(self.folder.path().join("counts")).unwrap();
        let (mut events, mut is_own, mut sums) = (Vec::new(), false, [0; 2]);
        for line in text.lines() {
            if let Some(list) = line.strip_prefix("events:") {
                events = list.split_whitespace().collect();
            } else if let Some(name) = line.strip_prefix("fn=") {
                let name = name.split('.').next().unwrap();
                is_own =
                    names.contains(name) || name.contains("memcpy") || name.contains("memmove");
            } else if is_own && line.starts_with(|c: char| c.is_ascii_digit()) {
                for (&event, count) in events.iter().zip(line.split_whitespace().skip(1)) {
                    let count: u64 = count.parse().unwrap();
                    sums[0] += if matches!(event, "Dr" | "Dw") { count } else { 0 };
                    sums[1] += if matches!(event, "D1mr" | "D1mw") { count } else { 0 };
                }
            }
        }
        sums
    }
}

/// Caches that are wrong in one way each, as a model with a mistake would have them.
fn mistakes(cache: Geometry) -> [(&'static str, Geometry); 3] {
    let (bytes, ways, line) = (cache.bytes(), cache.ways(), cache.line());
    let other_ways = (ways / 2).min(4);
    [
        ("size", [bytes / 2, ways, line]),
        ("ways", [bytes, other_ways, line]),
        ("line", [bytes, ways, line * 2]),
    ]
    .map(|(what, [bytes, ways, line])| (what, Geometry::new(bytes, ways, line).unwrap()))
}

/// To cachegrind, an access that brings in two lines is one miss.
fn missed(model: Traffic) -> u64 {
    model.misses() - model.further_misses
}

fn agrees(model: Traffic, cachegrind: u64) -> bool {
    missed(model).abs_diff(cachegrind) as f64 <= tolerance() * cachegrind as f64
}

/// With `--nocapture` it prints the figures of `docs/performance.md`.
#[test]
#[ignore = "needs valgrind"]
fn the_misses_are_cachegrinds() {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let driver = folder.path().join("driver");
    succeed(Command::new("cc").args(["-O1", "-I", HEADERS, DRIVER, "-ldl", "-o"]).arg(&driver));

    let mut caches = vec!["4MB,8,64", "32KB,8,64", "256KB,2,128"];
    let mut isas = Isa::runnable();
    // valgrind cannot run AVX-512.
    isas.retain(|isa| matches!(isa, Isa::Avx2 | Isa::Sse2 | Isa::Neon));
    if is_soak() {
        caches.extend(["48KB,12,64", "1MB,16,64", "64KB,4,32"]);
    } else {
        isas.truncate(1);
    }
    let caches: Vec<Geometry> = caches.iter().map(|text| text.parse().unwrap()).collect();

    use programs::{conflicts, gather, matmul, sort, stencil, transpose};
    let makers = [matmul, stencil, sort, transpose, gather, conflicts, || programs::map(500_003)];
    let cases: Vec<_> = isas.iter().flat_map(|&isa| makers.map(|make| (isa, make))).collect();
    let caught = Mutex::new(Vec::new());
    let compare = |&(isa, make): &(Isa, fn() -> Program)| {
        let (program, backend) = (make(), CpuBackend::new(isa));
        let (subject, mut replay) = (Subject::new(&program, &backend), program.replay_on(&backend));
        let mut faults = Vec::new();
        for &cache in &caches {
            let [accesses, misses] = subject.watch(&driver, cache);
            let model = replay(cache).unwrap().total;
            let apart = |own: u64, other: u64| 100.0 * (own as f64 / other as f64 - 1.0);
            let line = format!(
                "{isa} {:9} {:12} misses {:8} of {misses:8} {:+6.2}%, accesses {:8} of {accesses:8} {:+6.2}%",
                program.name,
                cache.to_string(),
                missed(model),
                apart(missed(model), misses),
                model.accesses(),
                apart(model.accesses(), accesses),
            );
            println!("{line}");
            faults.extend((!agrees(model, misses)).then_some(line));
            for (what, wrong) in mistakes(cache) {
                let is_caught = caught.lock().unwrap().contains(&(cache, what));
                if !is_caught && !agrees(replay(wrong).unwrap().total, misses) {
                    caught.lock().unwrap().push((cache, what));
                }
            }
        }
        faults
    };
    let faults: Vec<_> = cases.par_iter().flat_map_iter(compare).collect();
    assert!(faults.is_empty(), "{faults:#?}");
    let caught = caught.into_inner().unwrap();
    for cache in caches {
        for (what, _) in mistakes(cache) {
            assert!(caught.contains(&(cache, what)), "wrong {what} would pass at {cache}");
        }
    }
}
