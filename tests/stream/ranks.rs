//! Graphs across the processes of an MPI job. Each test runs itself again as every rank.

use crate::common::is_soak;
use crate::common::process::{role, this_test_again};
use crate::layout::mapping;
use crate::random::Case;
use crate::{ends_in_time, output};
use nikola::ErrorKind;
use nikola::prelude::*;
use nikola::stream::{Graph, HAS_MPI, Placed, Sink, Source, filter, rank};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

/// Whether the job succeeded, and all that it printed.
fn job(ranks: usize, role: &str) -> (bool, String) {
    assert!(std::hint::black_box(HAS_MPI), "this needs `--features mpi`");
    let test = this_test_again(role);
    let mut mpirun = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/local-mpirun"));
    mpirun.args(["-np", &ranks.to_string()]).arg(test.get_program()).args(test.get_args());
    mpirun.envs(test.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = ends_in_time(move || mpirun.output().unwrap());
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.success(), printed)
}

fn on_every_rank(ranks: usize, test: impl FnOnce()) {
    if role().is_some() {
        return test();
    }
    let (succeeded, printed) = job(ranks, "rank");
    assert!(succeeded && printed.matches(" 1 passed").count() == ranks, "{printed}");
}

fn nodes(ranks: impl IntoIterator<Item = usize>) -> Vec<String> {
    ranks.into_iter().map(|rank| format!("type=\"cpu\" rank=\"{rank}\"")).collect()
}

/// A filter on each of `ranks`. Number `k` fails on `-1 - k`, and passes all else.
fn relay<const N: usize>(ranks: [usize; N]) -> nikola::Result<Placed<i32, i32>> {
    let check =
        |k: i32| filter::map(&format!("f{k}"), |x: Exp<_, i32>| x + (1 / (x + 1 + k)).clamp(0, 0));
    let graph = Graph::new((1..N as i32).map(check).fold(check(0), |all, next| all.then(next)))?;
    graph.interpret(&mapping(&graph, &nodes(ranks), |actor| (actor, String::new())))
}

#[test]
#[ignore = "needs Open MPI, and the feature `mpi`"]
fn random_graphs_agree_with_the_reference_across_ranks() {
    on_every_rank(4, || {
        for seed in 30_000..if is_soak() { 30_300 } else { 30_012 } {
            let mut case = Case::new(seed);
            let mapping = case.mapping(&nodes([0, 0, 1, 1, 2, 3]));
            let placed = case.graph.interpret(&mapping).unwrap();
            for steady_states in [0, 3] {
                let [found, wanted] = case.run(&placed, steady_states);
                assert!(found == wanted || rank().unwrap() > 0, "seed {seed}\n{mapping}");
            }
        }
    });
}

#[test]
#[ignore = "needs Open MPI, and the feature `mpi`"]
fn every_rank_gets_a_failure_and_the_job_goes_on() {
    on_every_rank(3, || {
        let (own, placed) = (rank().unwrap(), relay([1, 2, 0]).unwrap());
        let endless = Source::iter((0..500).chain([-2]).chain(0..));
        let error = placed.run(endless, Sink::chunks(|_| ())).unwrap_err();
        let start = if own == 2 { "filter `f1`: " } else { "on rank 2: filter `f1`: " };
        assert!(error.message().starts_with(start), "{error}");
        assert_eq!((error.kind(), error.file()), (ErrorKind::DivisionByZero, Some(file!())));
        assert_eq!(output(&placed, &[7, 8]).unwrap(), [7, 8][..if own == 0 { 2 } else { 0 }]);

        let error = relay([0, 3]).unwrap_err();
        assert!(
            error.message().contains("the job has 3 process(es): use `mpirun -np 4`"),
            "{error}"
        );
        let error = output(&relay([1 + own % 2]).unwrap(), &[1]).unwrap_err();
        assert!(error.message().contains("the same graph under the same mapping"), "{error}");

        if own != 1 {
            assert_eq!(output(&placed, &[1]).unwrap_err().message(), "rank 1 has exited");
        }
    });
}

/// Makes a file when it has some output, and says if it is told of the end.
struct Witness(PathBuf);

impl Write for Witness {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        std::fs::write(&self.0, "").map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        println!("the output is whole");
        Ok(())
    }
}

#[test]
#[ignore = "needs Open MPI, and the feature `mpi`"]
fn a_rank_that_dies_or_exits_in_a_run_fails_the_job() {
    let Some(begun) = role().map(PathBuf::from) else {
        for death in ["abort", "exit"] {
            let folder = tempfile::tempdir().unwrap();
            let begun = folder.path().join(death);
            let (succeeded, printed) = job(2, begun.to_str().unwrap());
            assert!(!succeeded && begun.exists() && !printed.contains("is whole"), "{printed}");
        }
        return;
    };
    let (placed, witness) = (relay([0, 1]).unwrap(), Witness(begun.clone()));
    if rank().unwrap() == 1 {
        std::thread::spawn(move || {
            while !begun.exists() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            if begun.ends_with("abort") { std::process::abort() } else { std::process::exit(0) }
        });
    }
    placed.run(Source::iter(0..), Sink::writer(witness)).unwrap();
}

#[test]
fn ranks_outside_a_job_are_refused() {
    let message = relay([0, 1]).unwrap_err().to_string();
    let advice = if HAS_MPI { "must run under `mpirun -np 2`" } else { "the `mpi` feature" };
    assert!(message.contains("node `1` is on rank 1") && message.contains(advice), "{message}");
    assert_eq!(rank().unwrap(), 0);
}
