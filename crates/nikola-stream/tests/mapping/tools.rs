//! Saved graphs, skeletons, drawings, and figures written back.

use crate::graphs::*;
use nikola_stream::{Mapping, Outline};
use std::fs;
use std::process::Command;

const AWKWARD: [&str; 4] = ["a\"]; b -> c [x=\"", "<b>&amp;\\N\\", "--> é 'q'", "x/y"];

fn measured_example() -> Outline {
    measured(&example(), 1_000_000, &[0.25, 0.125, 0.0, 0.5, 0.25, 0.25, 0.0, 0.001, 0.002])
}

#[test]
fn a_graph_saved_as_version_1_is_read() {
    assert_eq!(Outline::open(file("version_1.graph")).unwrap(), measured_example());
}

#[test]
fn random_graphs_are_saved_and_their_skeletons_fit_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.graph");
    let random =
        (0..60).map(|seed| outline(random_part(&mut fastrand::Rng::with_seed(seed), 4, &mut 0)));
    for outline in random.chain([chain(AWKWARD), measured_example()]) {
        outline.save(&path).unwrap();
        assert_eq!(Outline::open(&path).unwrap(), outline);
        let skeleton = outline.skeleton();
        assert!(
            place(&skeleton, &outline).unwrap_err().message().ends_with("not mapped to a node")
        );
        // Each entry gets a node of its own, so that it shows which actor it was taken for.
        let pieces = skeleton.split("node=\"\"").enumerate();
        let filled: String = pieces
            .map(
                |(index, piece)| {
                    if index == 0 { piece.into() } else { format!("node='n{index}'{piece}") }
                },
            )
            .collect();
        let nodes: String =
            (1..=outline.actors().len()).map(|index| format!("<node id='n{index}'/>")).collect();
        let placement = place(&(nodes + &filled), &outline).unwrap();
        assert!(
            (0..outline.actors().len()).all(|actor| placement.node_of(actor) == actor),
            "{filled}"
        );
    }
}

#[test]
fn a_damaged_saved_graph_is_refused_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("saved.graph"), include_str!("files/version_1.graph"));
    for (old, new, line, words) in [
        ("version=\"1\"", "version=\"2\"", 1, "reads only version 1"),
        ("takes=\"3\"", "takes=\"x\"", 10, "`takes` is `x`"),
        ("join=\"1 1 1\"", "join=\"1 2 1\"", 2, "can't balance"),
        ("<edge seconds=\"0\" bytes=\"4000000\"/>", "", 13, "of another graph"),
        (text, EXAMPLE, 1, "not a saved graph"),
    ] {
        fs::write(&path, text.replacen(old, new, 1)).unwrap();
        let error = Outline::open(&path).unwrap_err();
        assert!(error.line() == Some(line) && error.message().contains(words), "{error}");
    }
}

#[test]
fn figures_are_written_back_and_nothing_else_changes() {
    let outline = measured(&chain(["a", "b"]), 1_000_000, &[0.25, 0.75]);
    let text = "<!-- mine -->\r\n<node id='1' mips='2000'/>\r\n\t<filter  mips = \"7\"\r\n name='a' node='1' /> <!-- mips='7' -->\r\n\
        <filter name=\"b\"><node number='1'/></filter>";
    let written = Mapping::parse(text).unwrap().with_figures(&outline, None).unwrap();
    let wanted = text
        .replace("\"7\"", "\"499.8\"")
        .replace("node='1' ", "node='1' bw_in='4MB/s' bw_out='4MB/s' ")
        .replace("\"b\"", "\"b\" mips=\"1499\" bw_in=\"4MB/s\" bw_out=\"4MB/s\"");
    assert_eq!(written.to_string(), wanted);
    assert_eq!(written.with_figures(&outline, None).unwrap().to_string(), wanted);
    written.place(&outline).unwrap();
    let faster = written.with_figures(&outline, Some(2e6)).unwrap().place(&outline).unwrap_err();
    assert!(faster.message().contains("it needs 3998 and has 2000"), "{faster}");
    assert!(
        written
            .with_figures(&chain(["a", "b"]), None)
            .unwrap_err()
            .message()
            .contains("no measured figures")
    );
}

#[test]
fn a_drawing_shows_nodes_queues_and_merged_edges() {
    let drawing = Mapping::parse(EXAMPLE).unwrap().draw(&example()).unwrap();
    assert!(
        drawing.contains("label=\"node 3\\nFPGA\";\n    a7 [label=\"p1_1\\ntakes 3, gives 1\""),
        "{drawing}"
    );
    assert!(drawing.contains("a0 -> a1 [label=\"300 MB/s\", style=dotted]"));
    assert!(drawing.contains("a6 -> a7 [label=\"900 MB/s\", style=solid]"));
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_shows_names_as_they_are() {
    let (outline, folder) = (chain(AWKWARD), tempfile::tempdir().unwrap());
    let mapping = Mapping::parse("<node id='\"}\\'/>").unwrap().propose(&outline).unwrap();
    let path = folder.path().join("graph.dot");
    for (drawing, more) in
        [(outline.draw(), None), (mapping.draw(&outline).unwrap(), Some("node \"}\\"))]
    {
        fs::write(&path, drawing).unwrap();
        let output =
            Command::new("dot").arg("-Tsvg").arg(&path).output().expect("dot is installed");
        assert!(output.status.success());
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let svg = String::from_utf8(output.stdout).unwrap();
        let svg = roxmltree::Document::parse_with_options(&svg, options).unwrap();
        let texts: Vec<_> = svg
            .descendants()
            .filter(|node| node.has_tag_name("text"))
            .filter_map(|node| node.text())
            .collect();
        assert!(AWKWARD.into_iter().chain(more).all(|name| texts.contains(&name)), "{texts:?}");
        assert_eq!(
            svg.descendants().filter(|node| node.attribute("class") == Some("node")).count(),
            6
        );
    }
}
