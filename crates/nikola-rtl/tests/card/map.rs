//! The map and compaction, against their vectors and byte by byte.

use crate::Dice;
use nikola_lang::ErrorKind;
use nikola_rtl::card::{Card, Compaction, Map, Place, Run};
use nikola_rtl::simulate::Channels;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn vectors(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("memory_map.json")).unwrap()[name].take()
}

fn number(vector: &Value, name: &str) -> u64 {
    vector[name].as_u64().unwrap()
}

fn map_of(vector: &Value) -> Map {
    let card = Card::new().with_granule_lines(number(vector, "G") as usize);
    Map::new(card.with_beat_bytes(number(vector, "beat") as usize), number(vector, "B"))
}

fn small_maps() -> impl Iterator<Item = (Map, Dice)> {
    (0..40).map(Dice::new).map(|mut dice| {
        let card = (Card::new().with_channels(1 + dice.below(8) as usize))
            .with_beat_bytes([64, 72][dice.below(2) as usize])
            .with_granule_lines(1 + dice.below(12) as usize)
            .with_channel_bytes(4096);
        (Map::new(card, dice.below(64)), dice)
    })
}

fn places(runs: &[Run]) -> Vec<(usize, u64)> {
    let bytes = |&Run { channel, byte, bytes }| (byte..byte + bytes).map(move |k| (channel, k));
    runs.iter().flat_map(bytes).collect()
}

/// Channel by channel, and in each in the logical order.
fn located(map: &Map, xs: impl Iterator<Item = u64>) -> Vec<(usize, u64)> {
    let mut places: Vec<_> = xs.map(|x| map.locate(x)).map(|at| (at.channel, at.byte)).collect();
    places.sort_by_key(|place| place.0);
    places
}

#[test]
fn locate_gives_every_vector() {
    let vectors = vectors("locate");
    assert_eq!(vectors.as_array().unwrap().len(), 38);
    for vector in vectors.as_array().unwrap() {
        let Place { channel, byte } = map_of(vector).locate(number(vector, "x"));
        let beat = number(vector, "beat");
        let expected = ["channel", "byte", "line", "offset"].map(|name| number(vector, name));
        assert_eq!([channel as u64, byte, byte / beat, byte % beat], expected, "{vector}");
    }
}

#[test]
fn runs_gives_every_vector() {
    let vectors = vectors("runs");
    assert_eq!(vectors.as_array().unwrap().len(), 20);
    for vector in vectors.as_array().unwrap() {
        let map = map_of(vector);
        let runs = map.runs(number(vector, "x"), number(vector, "bytes")).into_iter().map(|run| {
            let lines = [run.lines(map.card()).start, run.lines(map.card()).end];
            json!({"channel": run.channel, "at": run.byte, "bytes": run.bytes, "lines": lines})
        });
        assert_eq!(runs.collect::<Value>(), vector["runs"], "{vector}");
    }
}

#[test]
fn compaction_gives_every_vector() {
    let vector = vectors("compaction");
    let streamed: Vec<_> = serde_json::from_value(vector["streamed"].clone()).unwrap();
    let space = Compaction::new(&streamed, number(&vector, "total")).unwrap();
    let point = |point: &Value| {
        let x = number(point, "x");
        json!({"x": x, "place": space.place(x), "find": space.find(x)})
    };
    let ours = json!({
        "streamed": streamed,
        "total": vector["total"],
        "entry_lines": Compaction::ENTRY_LINES,
        "cuts": space.cuts().iter().map(|cut| [cut.start, cut.end]).collect::<Vec<_>>(),
        "entries": space.entry(0),
        "space_bytes": space.space_bytes(),
        "points": vector["points"].as_array().unwrap().iter().map(point).collect::<Value>(),
    });
    assert_eq!(ours, vector);
}

#[test]
fn compaction_keeps_every_other_byte_in_order_with_no_gap() {
    for mut dice in (0..50).map(Dice::new) {
        let (mut streamed, mut kept, mut total) = (Vec::new(), Vec::new(), 0u64);
        for _ in 0..dice.below(8) {
            let (start, bytes) = (total.next_multiple_of(64), 1 + dice.below(200));
            if dice.below(2) == 0 {
                streamed.push((start, bytes));
                total = start + bytes;
            } else {
                total = (start + bytes).next_multiple_of(64);
                kept.extend(start..total);
            }
        }
        let space = Compaction::new(&streamed, total).unwrap();
        let moved: Vec<_> = (0..total + 70).filter_map(|x| Some((space.place(x)?, x))).collect();
        assert_eq!(moved, (0..).zip(kept).collect::<Vec<_>>());
        for (entry, (start, _)) in (moved.len() as u64..).step_by(192).zip(streamed) {
            assert_eq!(space.find(start), Some(entry));
        }
    }
}

#[test]
fn compaction_refuses_tensors_that_overlap_or_overflow() {
    for streamed in [[(0, 65), (100, 1)], [(128, 1), (0, 1)], [(0, 1), (64, u64::MAX)]] {
        assert!(Compaction::new(&streamed, 1000).unwrap_err().message().contains("is outside"));
    }
}

#[test]
fn the_map_is_one_to_one_and_fills_a_channel() {
    for (map, _) in small_maps() {
        let beat = map.card().beat_bytes() as u64;
        let free = map.weight_lines() * beat..64 * beat;
        let mut is_taken = vec![[false; 64 * 72]; map.card().channels()];
        for Place { channel, byte } in (0..map.capacity()).map(|x| map.locate(x)) {
            assert!(free.contains(&byte), "{map:?}");
            assert!(!std::mem::replace(&mut is_taken[channel][byte as usize], true), "{map:?}");
        }
        assert!(map.locate(map.capacity() + 63).byte >= free.end, "{map:?} has another line");
    }
    assert_eq!(Map::new(Card::new(), 0).capacity(), 16 << 30);
    assert_eq!(Map::new(Card::new(), 1 << 40).capacity(), 0);
}

#[test]
fn runs_equals_locate_byte_by_byte() {
    for (map, mut dice) in small_maps() {
        for most in [2, 100, 1000, 10_000] {
            let (x, bytes) = (dice.below(1 << 34), dice.below(most));
            let runs = map.runs(x, bytes);
            assert_eq!(places(&runs), located(&map, x..x + bytes), "{map:?}, {x}, {bytes}");
            assert!(runs.is_sorted_by(|a, b| a.channel < b.channel));
            assert!(runs.iter().all(|run| run.bytes > 0));
        }
    }
}

#[test]
fn the_access_patterns_reach_their_rows() {
    let map = Map::new(Card::new().with_granule_lines(2).with_beat_bytes(72), 3);
    assert_eq!(places(&map.ring_row(640, 100, 4, 7)), located(&map, 940..1040));
    assert_eq!(places(&map.block(640, 100, 9)), located(&map, 640..1540));
    assert_eq!(places(&map.log_entries(640, 100, 2..5)), located(&map, 840..1140));
    assert_eq!(map.log_entries(640, 100, 2..2), []);
    assert_eq!(places(&map.cache_rows(640, 100, 0, None)), located(&map, 640..740));
    let both = [located(&map, 640..1240), located(&map, 4096..4120)].concat();
    assert_eq!(places(&map.cache_rows(640, 100, 5, Some((4096, 4)))), both);
}

#[test]
fn weights_are_dealt_a_beat_to_a_channel() {
    for (map, mut dice) in small_maps() {
        let (card, first, count) = (map.card(), dice.below(100), dice.below(3000));
        let (beat, round) = (card.beat_bytes() as u64, card.channels() as u64);
        let place =
            |k: u64| ((k / beat % round) as usize, (first + k / beat / round) * beat + k % beat);
        let runs = map.weight_runs(first, count);
        assert_eq!(BTreeSet::from_iter(places(&runs)), (0..count).map(place).collect());
        let end = runs.iter().map(|run| run.lines(card).end).max().unwrap_or(first);
        assert_eq!(end, first + card.weight_lines(count));

        let (mut channels, bytes) = (Channels::new(card), dice.bytes(count));
        channels.write_weights(first, &bytes);
        assert_eq!(Vec::from_iter((0..count).map(|k| byte_at(&channels, place(k)))), bytes);
        let mut back = vec![0; bytes.len()];
        channels.read_weights(first, &mut back);
        assert_eq!(back, bytes);
    }
}

fn byte_at(channels: &Channels, (channel, byte): (usize, u64)) -> u8 {
    let mut one = [0];
    channels.read(Place { channel, byte }, &mut one);
    one[0]
}

#[test]
fn channels_keep_each_logical_byte_where_locate_says_and_junk_elsewhere() {
    for (map, mut dice) in small_maps() {
        let (mut channels, x, bytes) =
            (Channels::new(map.card()), dice.below(1 << 34), dice.bytes(5000));
        let mut back = vec![0; bytes.len()];
        channels.read_logical(&map, x, &mut back);
        assert!(BTreeSet::from_iter(&back).len() > 100);
        channels.write_logical(&map, x, &bytes);
        for (Place { channel, byte }, &value) in (x..).map(|x| map.locate(x)).zip(&bytes) {
            assert_eq!(byte_at(&channels, (channel, byte)), value);
        }
        channels.read_logical(&map, x, &mut back);
        assert_eq!(back, bytes);
    }
}

#[test]
fn a_card_out_of_range_is_refused() {
    let card = Card::new();
    card.with_channels(8).with_beat_bytes(72).with_channel_bytes(64 << 30).check().unwrap();
    for (card, words) in [
        (card.with_channels(0), "from 1 to 8 channels, not 0"),
        (card.with_channels(9), "channels, not 9"),
        (card.with_beat_bytes(32), "64 or 72 bytes, not 32"),
        (card.with_granule_lines(0), "lines, not 0"),
        (card.with_granule_lines(usize::MAX), "granule has from 1 to 1048576 lines"),
        (card.with_channel_bytes(0), "not 0"),
        (card.with_channel_bytes(5000), "a multiple of 4096 bytes"),
        (card.with_channel_bytes(128 << 30), "not 137438953472"),
    ] {
        let error = card.check().unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(words), "{error}");
    }
}
