//! Sources and sinks.

use crate::ends_in_time;
use crate::layout::node_each;
use nikola::prelude::*;
use nikola::stream::{Graph, Later, Placed, Sink, Source, filter};
use std::io::{self, Cursor, Read};
use std::sync::mpsc::channel;

fn running_sums() -> Placed<i32, i32> {
    let sum = filter::fold_map("sum", 0, |sum: Exp<_, i32>, x: Exp<_, i32>| (sum + x, sum + x));
    let graph = Graph::new(sum.then(filter::map("same", |x| x))).unwrap();
    graph.interpret(&node_each(&graph)).unwrap()
}

/// Gives a few bytes at a time, and is often interrupted.
struct Trickle(Cursor<Vec<u8>>, fastrand::Rng);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.usize(..20).min(buffer.len()) {
            0 => Err(io::ErrorKind::Interrupted.into()),
            most => self.0.read(&mut buffer[..most]),
        }
    }
}

#[test]
fn readers_and_writers_pack_fields_little_endian_however_the_bytes_arrive() {
    let swap =
        filter::map("swap", |(a, is_on, b): Val<Later, (u16, bool, f32)>| (b + 1.0, is_on, a));
    let placed = Graph::new(swap).unwrap().compile().unwrap();
    let (mut input, mut wanted, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for k in 0..1000u16 {
        input.extend([&k.to_le_bytes()[..], &[k as u8 % 3], &f32::from(k).to_le_bytes()].concat());
        let is_on = u8::from(!(k as u8).is_multiple_of(3));
        wanted.extend([&f32::from(k + 1).to_le_bytes()[..], &[is_on], &k.to_le_bytes()].concat());
    }
    let reader = Trickle(Cursor::new(input), fastrand::Rng::with_seed(1));
    placed.run(Source::reader(reader), Sink::writer(&mut found)).unwrap();
    assert!(found == wanted);
}

#[test]
fn a_writer_is_flushed_at_the_end() {
    let mut writer = io::BufWriter::new(Vec::new());
    let bytes = Cursor::new([1, 0, 0, 0, 0, 1, 0, 0]);
    running_sums().run(Source::reader(bytes), Sink::writer(&mut writer)).unwrap();
    assert_eq!(writer.get_ref(), &[1, 0, 0, 0, 1, 1, 0, 0]);
}

#[test]
fn an_element_goes_through_while_the_source_waits_for_the_next() {
    ends_in_time(|| {
        let (sender, receiver) = channel();
        let mut answers = running_sums().iter(Source::iter(receiver));
        for (question, answer) in [(1, 1), (2, 3), (3, 6)] {
            sender.send(question).unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), answer);
        }
        drop(sender);
        assert!(answers.next().is_none());
    });
}

#[test]
fn an_endless_source_is_held_back_and_stops_with_its_reader() {
    ends_in_time(|| {
        let (sender, taken) = channel();
        let ones = std::iter::repeat_with(move || sender.send(()).map_or(0, |()| 1));
        let sums: Vec<_> =
            running_sums().iter(Source::iter(ones)).take(100).map(Result::unwrap).collect();
        assert_eq!(sums, (1..=100).collect::<Vec<_>>());
        // This ends only once the source has been dropped.
        let count = taken.iter().count();
        assert!(count < 110, "{count} elements were taken");
    });
}
