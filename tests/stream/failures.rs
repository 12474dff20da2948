//! What is refused, and how a run that fails ends.

use crate::layout::{alternating, node_each, one_node};
use crate::{ends_in_time, output};
use nikola::ErrorKind;
use nikola::prelude::*;
use nikola::stream::{Graph, Later, Pipeline, Rate, Sink, Source, duplicate, filter};
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

const DIVIDES: u32 = line!() + 2;
fn divide(name: &str, offset: i32) -> Pipeline<i32, i32> {
    filter::map(name, |x: Exp<_, i32>| x + (1000 / (x - offset)).clamp(0, 0))
}

/// Three filters from one line, which fail on -1, 700 and -3.
fn dividers() -> Graph<i32, i32> {
    Graph::new(divide("first", -1).then(divide("second", 700)).then(divide("third", -3))).unwrap()
}

fn refusal(pipeline: Pipeline<i32, i32>) -> nikola::Error {
    Graph::new(pipeline).unwrap_err()
}

#[test]
fn a_failure_names_its_filter_and_line_merged_or_not() {
    let graph = dividers();
    for mapping in [one_node(&graph), node_each(&graph)] {
        let placed = graph.place(&mapping).unwrap();
        let error =
            ends_in_time(move || placed.run(Source::iter(0..), Sink::chunks(|_| ())).unwrap_err());
        assert!(error.message().starts_with("filter `second`: "), "{error}");
        assert_eq!(
            (error.kind(), error.file(), error.line()),
            (ErrorKind::DivisionByZero, Some(file!()), Some(DIVIDES))
        );
    }
}

#[test]
fn a_failure_in_the_last_partial_block_names_its_filter() {
    let sum = filter::window("sum", 4, 4, |block: Vector<Later, i32>| {
        nikola::assert(block.at(3).ne(0), "a block is whole");
        block.sum()
    });
    let graph = Graph::new(divide("first", -1).then(sum)).unwrap();
    let error = output(&graph.interpret(&one_node(&graph)).unwrap(), &[1, 2, 3, 4, 5]).unwrap_err();
    assert!(
        error.message().starts_with("filter `sum`: ")
            && error.message().contains("a block is whole"),
        "{error}"
    );
}

#[test]
fn a_failure_comes_back_while_the_source_waits() {
    let graph = dividers();
    let placed = graph.interpret(&alternating(&graph)).unwrap();
    let (sender, receiver) = channel();
    sender.send(-3).unwrap();
    let token = Arc::new(());
    let alive = Arc::downgrade(&token);
    let source = Source::iter(receiver.into_iter().inspect(move |_| drop(token.clone())));
    let error = ends_in_time(move || placed.iter(source).last()).unwrap().unwrap_err();
    assert!(error.message().starts_with("filter `third`: "), "{error}");
    // The source is dropped when it next returns, and takes nothing more.
    _ = sender.send(1);
    let give_up = Instant::now() + Duration::from_secs(60);
    while alive.strong_count() > 0 {
        assert!(Instant::now() < give_up, "the source is still being read");
        std::thread::yield_now();
    }
}

#[test]
fn a_length_that_breaks_the_rate_is_refused_as_soon_as_it_is_known() {
    let halve = filter::block("halve", Rate::new(8, 8), |block| block.step_by([2]));
    let error = refusal(halve);
    assert_eq!(error.message(), "filter `halve`: it gives 4 elements, but its rate says 8");
    assert_eq!(error.line(), Some(line!() - 3));

    let positive = filter::block("positive", Rate::new(4, 2), |block: Vector<_, i32>| {
        block.filter(|x| x.gt(0))
    });
    let placed = Graph::new(positive).unwrap().compile().unwrap();
    assert_eq!(output(&placed, &[1, 0, 2, 0, 0, 3, 4, 0]).unwrap(), [1, 2, 3, 4]);
    for input in [[1, 2, 3, 0], [0, 0, 0, 1]] {
        let error = output(&placed, &input).unwrap_err();
        assert!(error.message().starts_with("filter `positive`: "), "{error}");
        assert!(error.message().contains("not the 2 of its rate"), "{error}");
    }
}

#[test]
fn mistakes_in_a_graph_are_refused_with_its_names() {
    let halve = filter::window("halve", 2, 2, |pair| pair.sum());
    let error = refusal(duplicate([divide("whole", 0), halve], [1, 1]));
    assert!(error.message().contains("`whole`") && error.message().contains("`halve`"), "{error}");
    assert_eq!(error.file(), Some(file!()));

    for (pipeline, words) in [
        (divide("twin", 0).then(divide("twin", 1)), "two filters are called `twin`"),
        (
            filter::window("skip", 2, 3, |w| w.sum()),
            "filter `skip`: its window of 2 is shorter than its step of 3",
        ),
        (filter::block("idle", Rate::new(0, 1), |block| block), "`idle` takes 0"),
        (
            filter::block("vast", Rate::new(usize::MAX, 1).with_look_back(9), |block| block),
            "`vast` has a rate",
        ),
        (
            filter::block("odd", Rate::new(1, 1), |block| block.step_by([0])),
            "filter `odd`: the steps",
        ),
        (
            filter::block("rash", Rate::new(1, 1), |_| panic!("oops")),
            "filter `rash`: it panicked: oops",
        ),
        (duplicate([], []), "has no branch"),
    ] {
        let error = refusal(pipeline);
        assert!(error.message().contains(words), "{error}");
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("the cable is out"))
    }
}

#[test]
fn a_source_or_sink_that_fails_or_panics_stops_the_graph() {
    let (graph, endless) = (dividers(), || Source::iter(std::iter::repeat(1)));
    let placed = graph.interpret(&node_each(&graph)).unwrap();
    ends_in_time(move || {
        let (mut room, ignore) = ([0; 100], || Sink::chunks(|_| ()));
        for (source, sink, message) in [
            (
                Source::reader(Cursor::new([1; 400]).chain(Broken)),
                ignore(),
                "the source: cannot read: the cable is out",
            ),
            (
                Source::reader(Cursor::new([1; 6])),
                ignore(),
                "the source: it ends 2 byte(s) into an element of 4",
            ),
            (
                Source::iter((1..).inspect(|&k| assert!(k < 99, "dry"))),
                ignore(),
                "the source: it panicked: dry",
            ),
            (
                endless(),
                Sink::writer(&mut room[..]),
                "the sink: cannot write: failed to write whole buffer",
            ),
            (endless(), Sink::chunks(|_| panic!("full")), "the sink: it panicked: full"),
        ] {
            assert_eq!(placed.run(source, sink).unwrap_err().message(), message);
        }
        assert_eq!(output(&placed, &[1, 2]).unwrap(), [1, 2]);
    });
}
