//! Every port at once, under random stalls and latencies. Each line must lie where `Map` says.

use crate::client::Request;
use crate::rig::{CARD_PORT, ODD, READERS, Rig, STREAMER, USUAL, WIDE, WRITERS};
use crate::{Dice, is_soak};
use nikola_rtl::card::{Card, Map, Place};
use nikola_rtl::simulate::Channels;
use std::ops::Range;

/// Readers keep to one half of the arena, and writers to the other. They change places each round.
const HALF: u64 = 1200;

// Granules of a line or two, on as few and as many channels as may be.
const FINE: Map = Map::new(Card::new().with_channels(1).with_granule_lines(2), 600);
const MANY: Map = Map::new(Card::new().with_channels(8).with_granule_lines(1), 600);

fn cases() -> impl Iterator<Item = (Map, u64)> {
    let mut maps = vec![USUAL, ODD, WIDE];
    if is_soak() {
        maps.extend([FINE, MANY, Map::new(Card::new().with_beat_bytes(72), 1000)]);
    }
    maps.into_iter()
        .flat_map(|map| (0..if is_soak() { 12 } else { 2 }).map(move |seed| (map, seed)))
}

struct Game {
    rig: Rig,
    dice: Dice,
    /// The arena's first logical line.
    first: u64,
    /// What the channels should hold.
    expected: Channels,
    rounds: u64,
}

impl Game {
    /// The arena is at the start of the logical space, or for an odd seed at its end.
    fn new(map: Map, seed: u64) -> Self {
        let (mut rig, mut dice) = (Rig::new(map, Some(seed)), Dice::new(!seed));
        let first = seed % 2 * (map.capacity() / 64 - 2 * HALF);
        let card = map.card();
        let weights = map.weight_lines() * (card.channels() * card.beat_bytes()) as u64;
        rig.channels.write_weights(0, &dice.bytes(weights));
        rig.channels.write_logical(&map, 64 * first, &dice.bytes(128 * HALF));
        Self { expected: rig.channels.clone(), rig, dice, first, rounds: 0 }
    }

    fn run_in(&mut self, lines: &Range<u64>, most: u64) -> Range<u64> {
        let longest = [1, 3, 40, 256][self.dice.below(4) as usize].min(most);
        let count = if self.dice.below(4) == 0 { longest } else { 1 + self.dice.below(longest) };
        let line = lines.start + self.dice.below(lines.end - lines.start - count + 1);
        line..line + count
    }

    fn read(&mut self, client: usize, lines: Range<u64>, most: u64) {
        let mut total = 0;
        while total < 400 {
            let Range { start, end } = self.run_in(&lines, most);
            self.rig.clients[client]
                .script
                .push_back(Request::Read { line: start, count: end - start });
            total += end - start;
        }
    }

    fn write(&mut self, client: usize, lines: Range<u64>, most: u64) {
        while self.rig.clients[client].script.len() < 400 {
            for line in self.run_in(&lines, most) {
                let mask = [self.dice.word(), 0, !0, !0, !0, !0][self.dice.below(6) as usize];
                let data = self.dice.bytes(64);
                self.rig.clients[client].script.push_back(Request::Write { line, data, mask });
            }
        }
    }

    /// Gives every client a script.
    fn deal(&mut self) {
        let [read, written] = [0, 1].map(|k| self.first + (self.rounds + k) % 2 * HALF);
        let third = |k| written + k * HALF / 3..written + (k + 1) * HALF / 3;
        self.rig.clear_clients();
        READERS.into_iter().for_each(|reader| self.read(reader, read..read + HALF, 256));
        self.read(STREAMER, 0..self.rig.map.weight_lines(), 256);
        self.write(WRITERS[0], third(0), 256);
        self.write(WRITERS[1], third(1), 3);
        if self.rounds.is_multiple_of(2) {
            // Few lines, so that many are written again while in flight.
            self.write(CARD_PORT, third(2).start..third(2).start + 20, 3);
        } else {
            self.read(CARD_PORT, read..read + HALF, 1);
        }
        self.rounds += 1;
    }

    /// After a flush: what each client received is a start of what it asked for, or all of it, and
    /// the channels have taken every write and nothing else.
    fn check(&mut self, is_whole: bool) {
        let map = &self.rig.map;
        let card = map.card();
        for (number, client) in self.rig.clients.iter().enumerate() {
            let mut asked = Vec::new();
            for request in &client.taken {
                match *request {
                    Request::Read { line, count } if number == STREAMER => {
                        let mut bytes =
                            vec![0; count as usize * card.channels() * card.beat_bytes()];
                        self.expected.read_weights(line, &mut bytes);
                        asked.append(&mut bytes);
                    }
                    Request::Read { line, count } => {
                        let mut bytes = vec![0; 64 * count as usize];
                        self.expected.read_logical(map, 64 * line, &mut bytes);
                        asked.append(&mut bytes);
                    }
                    Request::Write { line, ref data, mask } => {
                        let mut bytes = [0; 64];
                        self.expected.read_logical(map, 64 * line, &mut bytes);
                        (0..64).filter(|k| mask >> k & 1 == 1).for_each(|k| bytes[k] = data[k]);
                        self.expected.write_logical(map, 64 * line, &bytes);
                    }
                }
            }
            assert!(asked.starts_with(&client.received), "client {number} on {map:?}");
            assert!(
                !is_whole || asked.len() == client.received.len(),
                "client {number} on {map:?}"
            );
        }
        for run in map.runs(64 * self.first, 128 * HALF) {
            let place = Place { channel: run.channel, byte: run.byte - 200 };
            let [actual, expected] = [&self.rig.channels, &self.expected].map(|channels| {
                let mut bytes = vec![0; run.bytes as usize + 400];
                channels.read(place, &mut bytes);
                bytes
            });
            assert!(actual == expected, "channel {} of {map:?}", run.channel);
        }
    }

    fn play_a_round(&mut self) {
        self.deal();
        self.rig.run();
        self.rig.flush();
        self.check(true);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn no_line_is_lost_reordered_or_misplaced() {
    for (map, seed) in cases() {
        let mut game = Game::new(map, seed);
        game.play_a_round();
        game.play_a_round();
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_flush_in_mid_run_finishes_the_writes_and_leaves_no_trace_of_the_reads() {
    for (map, seed) in cases() {
        let mut game = Game::new(map, seed + 100);
        for clocks in [1, 3, 5, 12, 60, 300] {
            game.deal();
            game.rig.wait(clocks + seed % 2);
            game.rig.flush();
            game.check(false);
        }
        game.play_a_round();
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_flush_of_one_clock_still_runs_to_its_end() {
    let mut game = Game::new(ODD, 7);
    game.deal();
    game.rig.wait(100);
    game.rig.core.set_bit(game.rig.pins.flush, true);
    assert!(!game.rig.step());
    game.rig.core.set_bit(game.rig.pins.flush, false);
    let cut_short = game.rig.clients.iter().map(|client| client.taken.len()).collect::<Vec<_>>();
    while !game.rig.clients[READERS[0]].is_port_open(&game.rig.core) {
        game.rig.step();
    }
    assert!(game.rig.clients.iter().map(|client| client.taken.len()).eq(cut_short));
    game.check(false);
    game.play_a_round();
}

#[test]
#[ignore = "needs Verilator"]
fn a_client_that_takes_no_data_blocks_nobody() {
    for (map, seed) in [(USUAL, 2), (ODD, 3)] {
        let mut game = Game::new(map, seed);
        game.rounds = 1;
        game.deal();
        for client in [READERS[1], CARD_PORT, STREAMER] {
            game.rig.clients[client].is_deaf = true;
        }
        game.rig.run();
        assert!(game.rig.clients[CARD_PORT].taken.len() >= 32, "it has too few in flight");
        game.rig.clients.iter_mut().for_each(|client| client.is_deaf = false);
        game.rig.run();
        game.rig.flush();
        game.check(true);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn no_port_is_starved_on_a_channel_that_all_want() {
    for seed in [None, Some(1)] {
        let mut rig = Rig::new(USUAL, seed);
        for (number, client) in rig.clients.iter_mut().enumerate() {
            let line = |k: u64| 64 * number as u64 + k % 64;
            client.script.extend((0..3000).map(|k| match number {
                CARD_PORT => Request::Read { line: line(k), count: 1 },
                _ if WRITERS.contains(&number) => {
                    Request::Write { line: line(k), data: vec![0; 64], mask: !0 }
                }
                _ => Request::Read { line: line(0), count: 64 },
            }));
        }
        rig.wait(500);
        for _ in 0..2 {
            let since = rig.now;
            rig.wait(1200);
            for (number, client) in rig.clients.iter().enumerate() {
                let moves =
                    if WRITERS.contains(&number) { &client.taken_at } else { &client.received_at };
                let lines = moves.iter().filter(|&&clock| clock >= since).count();
                // A turn is a burst, and a card port's has one line.
                let least = if number == CARD_PORT { 2 } else { 64 };
                assert!(lines >= least, "client {number} moved {lines} lines, with seed {seed:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn lines_past_the_card_stay_inside_its_channels() {
    for map in [USUAL, ODD] {
        let (mut rig, mut dice) = (Rig::new(map, Some(4)), Dice::new(4));
        let edges = [(1 << 40) - 9, map.capacity() / 64 - 9, map.card().channel_lines() - 9];
        for line in edges.into_iter().chain((0..12).map(|_| dice.below(1 << 40))) {
            let write = Request::Write { line, data: vec![0; 64], mask: !0 };
            rig.clients[WRITERS[0]].script.push_back(write);
            for (client, count) in [(READERS[0], 40), (STREAMER, 40), (CARD_PORT, 1)] {
                rig.clients[client].script.push_back(Request::Read { line, count });
            }
        }
        // The slaves refuse a burst outside their channel.
        rig.run();
        rig.flush();
        assert_eq!(rig.clients[READERS[0]].received_at.len(), 15 * 40);
        assert!(rig.slaves.iter().map(|slave| slave.lines_written()).sum::<u64>() >= 15);
    }
}
