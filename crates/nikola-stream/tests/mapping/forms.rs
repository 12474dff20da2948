//! The example, in each form that is read.

use crate::graphs::*;
use nikola_stream::Mapping;
use nikola_stream::mapping::NodeKind;
use nikola_stream::outline::{FilterOutline, Part};
use std::fs;

/// All that a mapping decides and declares.
fn meaning(mapping: nikola_lang::Result<Mapping>) -> impl PartialEq + std::fmt::Debug {
    let mapping = mapping.unwrap();
    (mapping.place(&example()).unwrap(), mapping.check(&example()).unwrap().to_string())
}

#[test]
fn the_example_places_and_merges() {
    let placement = Mapping::open(file("example.xml")).unwrap().place(&example()).unwrap();
    assert_eq!(
        groups(&placement, &example()),
        ["1: p1_0 p2_0", "2: split#1 p3_0 p3_1 p3_2 join#1", "3: p1_1 p2_1"]
    );
    let kinds: Vec<_> = placement.nodes().iter().map(|node| node.kind.clone()).collect();
    let pinned = |core| NodeKind::Cpu { core: Some(core), thread: 0 };
    assert_eq!(kinds, [pinned(0), pinned(1), NodeKind::Fpga]);
    // The input gets all of the queue memory of pe 0, in elements of four bytes.
    assert_eq!([0, 1, 2].map(|edge| placement.backlog(edge)), [Some(256), None, None]);
}

#[test]
fn each_form_means_the_same() {
    let wanted = meaning(Mapping::parse(EXAMPLE));
    for name in ["no_root.xml", "names_platform.xml", "xpe.xml", "node_number.xml"] {
        assert_eq!(meaning(Mapping::open(file(name))), wanted, "{name}");
    }
    let apart = Mapping::open(file("application.xml")).unwrap().with_platform(file("platform.xml"));
    assert_eq!(meaning(apart), wanted);
    for (old, new) in [
        ("64kB", "64 KB"),
        ("64kB", "64KiB"),
        ("64kB", "65536"),
        ("64kB", "0.0625mb"),
        ("100MB", "0.1 GB/s"),
        ("100MB", "1e8"),
        ("true", "TRUE"),
        ("xPE", "CPU"),
        ("hardware", "fpga"),
        ("=\"", " = \" "),
        ("\"", "'"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " <!-- <node id=1, é> -->\n"),
        ("<filter name", "<Filter Name"),
        ("<split node=\"2\"/>", ""),
        ("<join node=\"2\"/>", "<join node=\"\"/>"),
        (" name=\"application\"", " name=\"any label\""),
        (
            "<mapping>",
            "\n<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<mapping version=\"1\" merge=\"Strict\">",
        ),
        ("<mapping>", "<mapping xmlns=\"urn:a\" xmlns:s=\"urn:b\" s:schemaLocation=\"c\">"),
    ] {
        assert!(EXAMPLE.contains(old));
        assert_eq!(meaning(Mapping::parse(&EXAMPLE.replace(old, new))), wanted, "{new}");
    }
}

#[test]
fn each_encoding_is_read_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("in.xml"), folder.path().join("out.xml"));
    let text = format!("<?xml version=\"1.0\" encoding=\"UTF-16\"?><!-- é 𝄞 -->\r\n{EXAMPLE}");
    for text in [format!("\u{feff}{text}"), text] {
        let wide =
            |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            fs::write(&path, &bytes).unwrap();
            assert_eq!(meaning(Mapping::open(&path)), meaning(Mapping::parse(EXAMPLE)));
            Mapping::open(&path).unwrap().save(&copy).unwrap();
            assert_eq!(fs::read(&copy).unwrap(), bytes);
        }
    }
}

#[test]
fn a_nested_pipelines_mapping_is_reused_as_it_stands() {
    let outline = outline(pipeline([filter("before"), named("inner", example_parts())]));
    let pasted =
        format!("<node id='0'/><pipeline><filter name='before' node='0'/>{EXAMPLE}</pipeline>");
    for mapping in [Mapping::open(file("reuse.xml")), Mapping::parse(&pasted)] {
        let groups = groups(&mapping.unwrap().place(&outline).unwrap(), &outline);
        assert_eq!(groups[..2], ["0: before", "1: inner/p1_0 inner/p2_0"]);
        assert_eq!(groups[3], "3: inner/p1_1 inner/p2_1");
    }
}

#[test]
fn a_pipeline_that_is_used_twice_is_told_apart_by_its_names() {
    let channel = |name| named(name, [filter("gain")]);
    let outline = outline(named("left", [filter("gain"), channel("left"), channel("right")]));
    let text = "<node id='a'/><node id='b'/><node id='c'/><pipeline name='left'>
        <filter name='right/gain' node='c'/> <filter name='gain' node='a'/>
        <pipeline name='left'><filter name='gain' node='b'/></pipeline></pipeline>";
    assert_eq!(
        groups(&place(text, &outline).unwrap(), &outline),
        ["a: gain", "b: left/gain", "c: right/gain"]
    );
}

#[test]
fn nodes_of_each_kind_and_given_blocks() {
    let texture = |name| {
        Part::Filter(FilterOutline {
            block: Some("Texture_unit".into()),
            ..FilterOutline::new(name, 1, 1)
        })
    };
    let outline = outline(pipeline([filter("a"), duplicate([texture("b")]), texture("c")]));
    let text = "<pe id='5' type='cuda'/><node id='gpu' peid='5' device='1' rank='3'/><node id='t' type='Texture_unit'/>
        <filter name='a' node='gpu'/><filter name='b' node='t'/><xpe name='free'><filter instance='c'/></xpe>";
    let placement = place(text, &outline).unwrap();
    assert_eq!(
        groups(&placement, &outline),
        ["gpu: a", "free: split#1", "t: b", "free: join#1", "free: c"]
    );
    let nodes: Vec<_> =
        placement.nodes().iter().map(|node| (node.kind.clone(), node.rank)).collect();
    let (block, thread) =
        (NodeKind::Block("Texture_unit".into()), NodeKind::Cpu { core: None, thread: 0 });
    assert_eq!(nodes, [(NodeKind::Cuda { device: 1 }, 3), (block, 0), (thread, 0)]);
    let shared = place(&text.replace("xpe name='free'", "xpe name='t'"), &outline).unwrap_err();
    assert_eq!(
        shared.message(),
        "`b` and `c` are both on node `t`, but a given block runs one filter"
    );
}

#[test]
fn a_backlog_is_the_readers_or_its_queues_or_a_share_of_what_is_left() {
    let text = "<node id='1' backlogsize='1kB'><queue type='in' backlogsize='64'/><queue type='in'/>
          <queue type='in'/><queue type='out' backlogsize='32'/><queue type='inout'/><queue type='inout'/></node>
        <node id='2'/><filter name='a' node='1'/><filter name='b' node='2'/><filter name='c' node='1' backlogsize='560'/>
        <filter name='d' node='2' backlogsize='1'/><filter name='e' node='1'/>";
    let placement = place(text, &chain(["a", "b", "c", "d", "e"])).unwrap();
    let backlogs: Vec<_> = (0..6).map(|edge| placement.backlog(edge)).collect();
    assert_eq!(backlogs, [Some(100), None, Some(140), Some(1), Some(16), Some(8)]);
}
