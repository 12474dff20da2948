//! FPGA nodes against the CPU. `Graph::interpret` stalls every port of a top at random.

use crate::common::is_soak;
use crate::{ends_in_time, given, layout, output};
use nikola::prelude::*;
use nikola::stream::{Graph, Later, Mapping, Pipeline, Placed, Rate, Source, Verilog};
use nikola::stream::{duplicate, filter, round_robin};
use nikola::{Elem, ErrorKind};
use std::fmt::Debug;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use tempfile::TempDir;

/// A name that would end a comment, a string or a module.
const AWKWARD: &str = "*\\ endmodule `define é $finish;";
/// What `checks` can't take.
const POISON: i32 = -777;

/// Each form of filter, split and join. The filter `host` is left on the CPU, so the top has two
/// inputs and two outputs.
fn every_kind() -> Pipeline<i32, i32> {
    let checks = filter::map("checks", |x: Exp<_, i32>| x + 1 / (x - POISON).min(1).max(-1));
    let counts =
        filter::fold_map(AWKWARD, 7i32, |sum, x: Exp<_, i32>| (sum * 3 + x, (sum, x.cast::<u8>())));
    let rate = Rate::new(3, 2).with_look_back(2);
    let smooths = filter::block("smooths", rate, |block: Vector<Later, (i32, u8)>| {
        generate(2, |k: Ix<Later>| block.at(k).0 + block.at(k + 3).1.cast::<i32>())
    });
    let delays = filter::block_with_state(
        "delays",
        Rate::new(4, 4).with_look_back(1),
        &[5, 6, 7, 8],
        |kept: Vector<Later, i32>, block: Vector<Later, i32>| {
            (generate(4, |k: Ix<Later>| block.at(k + 1) - kept.at(3 - k)), kept + block.sum())
        },
    );
    let host = filter::map("host", |x: Exp<_, i32>| x ^ 5);
    let newest = filter::window("newest", 3, 1, |window: Vector<_, i32>| window.at(2));
    checks.then(duplicate([counts.then(smooths), given::pairs()], [4, 3])).then(round_robin(
        [2, 1, 3],
        [delays, host, newest],
        [2, 1, 3],
    ))
}

fn on_chip<I: Elem, O: Elem>(graph: &Graph<I, O>) -> Mapping {
    layout::mapping(graph, &["type=\"fpga\"".into(), "type=\"cpu\"".into()], |actor| {
        match graph.outline().actors()[actor].name.as_str() {
            "host" => (1, String::new()),
            "smooths" => (0, "backlogsize=\"25\"".into()),
            _ => (0, "backlogsize=\"1\"".into()),
        }
    })
}

fn all_on_chip<I: Elem, O: Elem>(graph: &Graph<I, O>) -> Mapping {
    layout::mapping(graph, &["type=\"fpga\"".into()], |_| (0, String::new()))
}

static GRAPH: LazyLock<Graph<i32, i32>> = LazyLock::new(|| Graph::new(every_kind()).unwrap());
static CHIP: LazyLock<Placed<i32, i32>> =
    LazyLock::new(|| GRAPH.interpret(&on_chip(&GRAPH)).unwrap());

fn agrees<I: Elem, O: Elem + PartialEq + Debug>(
    graph: &Graph<I, O>,
    chip: &Placed<I, O>,
    inputs: impl Iterator<Item = Vec<I>>,
) {
    let cpu = graph.interpret(&layout::one_node(graph)).unwrap();
    for input in inputs {
        let [found, wanted] = [chip, &cpu].map(|placed| output(placed, &input).unwrap());
        assert!(
            found == wanted,
            "{} elements: {:?}",
            input.len(),
            (&found[..found.len().min(20)], &wanted[..wanted.len().min(20)])
        );
    }
}

fn numbers(length: usize) -> Vec<i32> {
    let mut rng = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| rng.i32(0..1000)).collect()
}

#[test]
#[ignore = "needs Verilator"]
fn a_top_gives_what_the_cpu_does_at_every_length() {
    ends_in_time(|| agrees(&GRAPH, &CHIP, (0..75).chain([1500]).map(numbers)));
}

#[test]
#[ignore = "needs Verilator"]
fn a_top_flows_on_endless_input_and_names_a_filter_that_fails() {
    ends_in_time(|| {
        let endless: nikola::Result<Vec<_>> = CHIP.iter(Source::iter(0..)).take(100).collect();
        assert_eq!(endless.unwrap(), output(&CHIP, &Vec::from_iter(0..200)).unwrap()[..100]);

        let input = [numbers(50), vec![POISON], numbers(50)].concat();
        let cpu = GRAPH.interpret(&layout::one_node(&GRAPH)).unwrap();
        let [found, wanted] = [&*CHIP, &cpu].map(|placed| output(placed, &input).unwrap_err());
        assert_eq!(found.message(), "filter `checks`: integer division by zero");
        assert_eq!((found.kind(), found.to_string()), (wanted.kind(), wanted.to_string()));
    });
}

#[test]
#[ignore = "needs Verilator"]
fn state_and_look_back_outlast_a_job_of_a_core() {
    let rate = Rate::new(1, 1).with_look_back(1);
    let sums = filter::block_with_state("sums", rate, 3i32, |sum, pair: Vector<Later, i32>| {
        (sum + pair.at(0), generate(1, |_: Ix<Later>| sum ^ pair.at(1)))
    });
    let graph = Graph::new(sums).unwrap();
    let input = numbers((1 << 16) + 100);
    let step = |(sum, last): &mut (i32, i32), &x: &i32| {
        let given = *sum ^ x;
        (*sum, *last) = (*sum + *last, x);
        Some(given)
    };
    let wanted: Vec<_> = input.iter().scan((3, 0), step).collect();
    let chip = graph.place(&all_on_chip(&graph)).unwrap();
    assert!(ends_in_time(move || output(&chip, &input)).unwrap() == wanted);
}

#[test]
#[ignore = "needs Verilator"]
fn floats_long_windows_and_scans_become_hardware() {
    let taps: Vec<f32> = (0..200).map(|k| (k as f32).sin()).collect();
    let long = filter::window("long", 200, 3, |window| window.dot(Vector::constant(&taps)));
    let short = filter::window("short", 9, 2, |window| window.dot(Vector::constant(&taps[..9])));
    let level = filter::block_with_state(
        "level",
        Rate::new(4, 4),
        1.0f32,
        |peak, block: Vector<Later, f32>| {
            let peak = block.reduce_max().max(peak);
            (peak, block / peak)
        },
    );
    let decays =
        filter::fold_map("decays", 0.5f32, |old, x: Exp<_, f32>| (old * 0.9 + x, (old, old.lt(x))));
    let picks =
        filter::map("picks", |(x, is_low): Val<Later, (f32, bool)>| is_low.select(x.exp(), x));
    let sums = filter::block("sums", Rate::new(5, 5), |block: Vector<Later, f32>| {
        block.scan(0.0, |a, b| a + b)
    });
    let graph =
        Graph::new(long.then(short).then(level).then(decays).then(picks).then(sums)).unwrap();
    lint(&written(&graph));
    let floats = |length| numbers(length).iter().map(|&x| x as f32 / 100.0).collect();
    // Its model is slow to build.
    if is_soak() {
        agrees(
            &graph,
            &graph.interpret(&on_chip(&graph)).unwrap(),
            [0, 1, 100, 401].into_iter().map(floats),
        );
    }
}

fn written<I: Elem, O: Elem>(graph: &Graph<I, O>) -> TempDir {
    let folder = TempDir::new().unwrap();
    graph.write_design(&on_chip(graph), "0", &folder, "chip").unwrap();
    folder
}

pub fn lint(folder: &TempDir) {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.extension() == Some("v".as_ref()));
    let flags = ["--lint-only", "-Wall", "--top-module", "chip"];
    let said = Command::new("verilator").args(flags).args(files).output().unwrap();
    assert!(
        said.status.success() && said.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&said.stderr)
    );
}

#[test]
#[ignore = "needs Verilator"]
fn a_written_top_is_clean_and_has_the_backlogs_as_its_fifos() {
    let folder = written(&GRAPH);
    lint(&folder);
    let top = fs::read_to_string(folder.path().join("chip.v")).unwrap();
    assert!(top.contains("nk_stream_queue #(.WIDTH(40), .DEPTH(5))"), "25 bytes are 5 elements");
    let explanation = CHIP.explain();
    let raised = explanation.lines().find(|line| line.contains("from `smooths` to")).unwrap();
    assert!(
        raised.contains("a FIFO of 4 elements") && raised.contains("raised from 1"),
        "{raised}"
    );
    assert!(explanation.contains("`smooths` is a pipelined core"), "{explanation}");
    assert!(explanation.contains("`delays` is a stepwise core"), "{explanation}");
}

/// The manual's graph and module, with no nikola round them, where what is not set is `x`.
#[test]
#[ignore = "needs Verilator and Icarus Verilog"]
fn a_written_top_runs_by_itself_at_an_element_a_clock() {
    let page = include_str!("../../docs/stream-hardware.md");
    let shifter = page.split("```").find_map(|part| part.strip_prefix("verilog")).unwrap();
    let smooth = filter::window("smooth", 2, 1, |pair: Vector<_, i16>| pair.at(0) + pair.at(1));
    let gain = filter::map("gain", |x: Exp<_, i16>| x * 4)
        .with_verilog(Verilog::text("shifter", shifter).with_parameter("BITS", 2));
    let (graph, folder) = (Graph::new(smooth.then(gain)).unwrap(), TempDir::new().unwrap());
    graph.write_design(&all_on_chip(&graph), "0", &folder, "chip").unwrap();
    lint(&folder);
    fs::write(folder.path().join("bench.v"), include_str!("files/bench.v")).unwrap();
    let script = "iverilog -s bench -o bench.vvp *.v && vvp bench.vvp";
    let said = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&said.stdout), "PASS\n", "{said:?}");
}

#[test]
fn the_description_is_that_of_version_1() {
    let halves = filter::window("halves", 2, 2, |pair: Vector<_, (i16, bool)>| pair.at(0).0 >> 1);
    let graph = Graph::new(halves).unwrap();
    let found = fs::read_to_string(written(&graph).path().join("chip.json")).unwrap();
    let saved = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stream/files/version_1.json");
    // Which fixed modules a core uses is no part of the format.
    let lines = |text: &str| {
        Vec::from_iter(text.lines().filter(|line| !line.contains("\"nk_")).map(String::from))
    };
    assert_eq!(lines(&found), lines(&fs::read_to_string(saved).unwrap()));
}

#[test]
fn what_cannot_be_hardware_is_refused_by_name() {
    let refusal = |pipeline: Pipeline<i32, i32>, node: &str, name: &str| {
        let (graph, folder) = (Graph::new(pipeline).unwrap(), TempDir::new().unwrap());
        let error = graph.write_design(&on_chip(&graph), node, &folder, name).unwrap_err();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        error
    };
    let sorts = filter::block("sorts", Rate::new(8, 8), |block: Vector<Later, i32>| block.sort());
    let error = refusal(sorts, "0", "chip");
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.message().starts_with("filter `sorts`: `Fpga` cannot stream `sort`"), "{error}");
    assert!(error.to_string().starts_with(file!()), "{error}");

    let vast = filter::window("vast", 1 << 24, 1, |window: Vector<_, i32>| window.at(0));
    assert!(
        refusal(vast, "0", "chip")
            .message()
            .starts_with("filter `vast`: its block or state has 16777216")
    );
    let plain = filter::map("plain", |x: Exp<_, i32>| x);
    assert!(refusal(plain.clone(), "1", "chip").message().ends_with("the mapping has `0`"));
    assert!(refusal(plain.clone(), "0", "../chip").message().contains("cannot name a design"));

    let graph = Graph::new(plain).unwrap();
    let deep = layout::mapping(&graph, &["type=\"fpga\"".into()], |_| {
        (0, "backlogsize=\"128MiB\"".into())
    });
    let error = graph.place(&deep).unwrap_err();
    assert!(
        error.message().ends_with("would hold 33554432 elements, and the most is 16777216"),
        "{error}"
    );
}

/// No mapping gives FIFOs as short as these, so the circuit is made by hand.
#[test]
#[ignore = "needs Verilator"]
fn a_design_that_is_stuck_is_reported() {
    use nikola_rtl::circuit::flow::Simulated;
    use nikola_rtl::circuit::{Actor, Channel, Circuit, Kind};

    let fields = vec![nikola_core::ir::ScalarType::U8];
    let channel = |_| Channel {
        from: "a".into(),
        to: "b".into(),
        fields: fields.clone(),
        depth: 1,
        backlog: None,
    };
    let split =
        Actor { name: "split".into(), inputs: vec![0], outputs: vec![1, 2], kind: Kind::Duplicate };
    let join = Actor {
        name: "join".into(),
        inputs: vec![1, 2],
        outputs: vec![3],
        kind: Kind::Join(vec![4, 4]),
    };
    let top = Simulated::new(&Circuit {
        channels: (0..4).map(channel).collect(),
        actors: vec![split, join],
    })
    .unwrap();
    let mut flow = top.start(None).unwrap();
    flow.inlets[0].bytes.extend(0..20);
    flow.outlets[0].room = 100;
    let error = flow.run(1000).unwrap_err();
    assert!(error.message().starts_with("the design of `split`, `join` is stuck"), "{error}");
}
