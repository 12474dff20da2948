//! A parser whose tokens and tree lie in a card's memory. All share one design.

use crate::calls::{ATOM, ROOM, WIDE, bench, lists, run_random_jobs};
use crate::sentences::Room;
use crate::tools::Folder;
use crate::{assert_refused, grammar, rounds};
use fastrand::Rng;
use nikola_lang::ErrorKind::{Limit, Malformed, Memory};
use nikola_parser::{Generator, Parser};
use nikola_rtl::card::{Card, Map};
use nikola_rtl::simulate::{Board, Channels};

/// Logical lines share channel lines, and a tree crosses many granules.
const CARD: Card = Card::new()
    .with_channels(2)
    .with_beat_bytes(72)
    .with_granule_lines(4)
    .with_channel_bytes(16 << 10);
const CARD_ROOM: Room = Room { word_bytes: 64, ..ROOM };

fn generator() -> Generator {
    let generator = Generator::new().with_stack_depth(ROOM.stack_depth).with_max_records(512);
    generator.with_memory_bytes(ROOM.memory_bytes).with_card(CARD)
}

pub fn parser(stall_seed: Option<u64>) -> Parser {
    generator().with_bench(bench(stall_seed)).compile(&grammar(&lists().text())).unwrap()
}

#[test]
#[ignore = "needs Verilator"]
fn calls_give_the_same_trees_and_faults_under_random_stalls() {
    let run = |seed| run_random_jobs(&parser(Some(seed)), CARD_ROOM, &mut Rng::with_seed(seed), 8);
    let endings: Vec<_> = (0..rounds(2)).map(run).collect();
    assert!([0, 1].iter().all(|&kind| endings.iter().any(|each| each[kind] > 0)), "{endings:?}");

    let parser = parser(None);
    for atoms in [0, 1, 31, 32, 33, 64] {
        assert_eq!(parser.call(&vec![ATOM; atoms]).unwrap().root().tokens(), 0..atoms);
    }
    let error = parser.call(&[ATOM; 16385]).unwrap_err();
    assert_eq!((error.kind(), error.position()), (Memory, None));
    assert!(error.message().contains("16385 tokens do not fit the card"), "{error}");
    let error = parser.call(&[[ATOM, 9]; 8192].concat()).unwrap_err();
    assert_eq!((error.kind(), error.position()), (Malformed, Some(1)));
}

#[test]
#[ignore = "needs Verilator"]
fn a_full_memory_leaves_all_else_as_it_was_and_a_bad_line_is_a_fault() {
    let parser = parser(None);
    let layout = Folder::new(&parser).layout;
    let number = |section: &str, field: &str| layout[section][field].as_u64().unwrap();
    let mut board = Board::new(parser.source(), &CARD, 1, 4, bench(Some(3))).unwrap();
    let (map, mut channels) = (Map::new(CARD, 0), Channels::new(&CARD));
    let mut job = |channels: &mut Channels, tokens: u64| {
        let results = board.run(channels, &[tokens]).unwrap().results;
        let first = number("registers", "tokens") + 8;
        let result = |name| results[(number("registers", name) - first) as usize / 8];
        let faults = layout["faults"].as_array().unwrap();
        let fault = faults.iter().find(|fault| fault["number"] == result("fault"));
        (fault.map(|fault| fault["cause"].as_str().unwrap()), result("lines") as usize)
    };
    let contents = |channels: &Channels| {
        let mut bytes = vec![0; map.capacity() as usize];
        channels.read_logical(&map, 0, &mut bytes);
        bytes
    };
    let most = number("map", "max_tokens");
    channels.write_logical(
        &map,
        number("map", "tokens"),
        &WIDE.to_le_bytes().repeat(most as usize),
    );

    for (tokens, fault, lines) in [(0, None, 1), (16 * 9, None, 4), (most, Some("memory"), 64)] {
        let before = contents(&channels);
        assert_eq!(job(&mut channels, tokens), (fault, lines));
        let after = contents(&channels);
        assert!(
            after[..64 * lines] != before[..64 * lines]
                && after[64 * lines..] == before[64 * lines..]
        );
    }
    channels.spoil(1, 0);
    assert_eq!(job(&mut channels, 16 * 20).0, Some("bus"));
    assert_eq!(job(&mut channels, 16), (None, 1));
}

#[test]
fn a_card_that_cannot_serve_is_refused() {
    let compile = |generator: Generator| generator.compile(&grammar(&lists().text()));
    assert_refused(compile(generator().with_word_bits(64)), Limit, "512 bits, not 64");
    assert_refused(compile(generator().with_memory_bytes(100)), Limit, "whole words of 64 bytes");
    assert_refused(compile(generator().with_card(CARD.with_channels(0))), Limit, "channels, not 0");
    let words = "a tree of 36864 bytes leaves no room for tokens in the card's 36864";
    assert_refused(compile(generator().with_memory_bytes(36864)), Memory, words);
}
