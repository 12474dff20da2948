//! Hand-written Verilog in place of a filter, and each way in which it can be wrong.

use crate::{ends_in_time, layout, output};
use nikola::ErrorKind;
use nikola::stream::{Graph, Mapping, Pipeline, Sink, Source, Verilog, filter};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stream/files/pair_sum.v");
const TEXT: &str = include_str!("files/pair_sum.v");

fn pairs_as(verilog: Verilog) -> Pipeline<i32, i32> {
    filter::window("pairs", 2, 2, |pair| pair.sum() * -3).with_verilog(verilog)
}

pub fn pairs() -> Pipeline<i32, i32> {
    pairs_as(Verilog::file("pair_sum", FILE).with_parameter("SCALE", -3).with_patience(500))
}

fn on(graph: &Graph<i32, i32>, node: &str) -> Mapping {
    layout::mapping(graph, &[format!("type=\"{node}\"")], |_| (0, String::new()))
}

#[test]
#[ignore = "needs Verilator"]
fn a_given_module_runs_on_a_node_of_its_type_and_is_held_to_its_contract() {
    ends_in_time(|| {
        let graph = Graph::new(pairs()).unwrap();
        let cpu = graph.interpret(&layout::one_node(&graph)).unwrap();
        let block = graph.interpret(&on(&graph, "pair_sum")).unwrap();
        assert!(block.explain().contains("`pairs` is the given module `pair_sum`"));
        for length in [0, 1, 2, 3001] {
            let input: Vec<i32> = (0..length).map(|k| k * k % 1000).collect();
            assert_eq!(output(&block, &input).unwrap(), output(&cpu, &input).unwrap());
        }
        let mistakes = [
            "its module `pair_sum` broke the handshake",
            "its module `pair_sum` broke the handshake",
            "its module `pair_sum` gave too much: its rate is 1 for each 2",
            "its module `pair_sum` gave too little: it owes 2000 element(s)",
            "its module `pair_sum` does not answer: it has taken no element for 500 clocks",
            "its Verilog stopped the simulation: pair_sum.v:29: Verilog $finish",
            "its Verilog stopped the simulation: pair_sum.v:30: Verilog $stop",
        ];
        for (trigger, mistake) in (1_000_001..).zip(mistakes) {
            let error = output(&block, &[trigger; 4000]).unwrap_err();
            assert!(error.message().starts_with(&format!("filter `pairs`: {mistake}")), "{error}");
        }
        // It takes for ever and gives nothing, or gives too much only at the very end.
        let endless = Source::iter(std::iter::repeat(1_000_004));
        let error = block.run(endless, Sink::chunks(|_| ())).unwrap_err();
        assert!(error.message().contains("gave too little"), "{error}");
        assert!(output(&block, &[1, 2, 1_000_003]).unwrap_err().message().contains("too much"));
    });
}

#[test]
#[ignore = "needs Verilator"]
fn a_module_that_does_not_fit_is_refused_when_it_is_placed() {
    let edited = |old: &str, new: &str| Verilog::text("pair_sum", &TEXT.replace(old, new));
    let cases = [
        (Verilog::file("pair_sum", "absent.v"), "cannot read its Verilog, absent.v"),
        (Verilog::file("other", FILE), "its module `other` is not in pair_sum.v"),
        (Verilog::text("pair_sum", ""), "its module `pair_sum` is not in pair_sum.v"),
        (Verilog::text("a; b", TEXT), "\"a; b\" cannot name"),
        (edited("reg has_first;", "reg has_first"), "pair_sum.v:17:"),
        (edited("aresetn", "rst_n"), "lacks the input `aresetn`"),
        (edited("input [31:0]", "input [15:0]"), "has 16 bit(s) in `s_axis_tdata`, and needs 32"),
        (edited("input m_axis_tready", "output m_axis_tready"), "`m_axis_tready` as an input"),
        (edited("input aclk,", "input aclk, input tlast,"), "has a port `tlast`"),
        (Verilog::file("pair_sum", FILE).with_parameter("GAIN", 1), "GAIN"),
        (Verilog::file("pair_sum", FILE).with_parameter("A(", 1), "no parameter \"A(\""),
        (Verilog::file("pair_sum", FILE).with_patience(0), "patience"),
    ];
    for (verilog, mistake) in cases {
        let graph = Graph::new(pairs_as(verilog)).unwrap();
        assert_eq!(output(&graph.interpret(&on(&graph, "cpu")).unwrap(), &[1, 2]).unwrap(), [-9]);
        let error = graph.place(&on(&graph, "fpga")).unwrap_err();
        let message = error.message();
        assert!(message.starts_with("filter `pairs`: ") && message.contains(mistake), "{error}");
    }
}

#[test]
fn a_module_stands_for_one_filter_and_its_node_takes_no_other() {
    let two = pairs().then(pairs().named("again"));
    let error = Graph::new(two.clone().with_verilog(Verilog::text("both", ""))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Program);
    assert!(error.message().contains("`both` can stand only for one filter"), "{error}");

    let graph = Graph::new(two).unwrap();
    let error = graph.place(&on(&graph, "pair_sum")).unwrap_err();
    assert!(error.message().contains("a given block runs one filter"), "{error}");
    let error = graph.place(&on(&graph, "Texture_unit")).unwrap_err();
    assert!(error.message().contains("its block is `pair_sum`"), "{error}");
}
