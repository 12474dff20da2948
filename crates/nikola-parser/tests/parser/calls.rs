//! Calls in Verilator. All share one design, since building its model is what takes time.

use crate::sentences::Symbol::{Nonterminal, Terminal};
use crate::sentences::{Room, Rules};
use crate::{grammar, rounds};
use fastrand::Rng;
use nikola_lang::ErrorKind;
use nikola_parser::{Generator, Parser};
use nikola_rtl::Bench;

pub const ROOM: Room = Room { stack_depth: 32, memory_bytes: 4096, word_bytes: 4 };
pub const OPEN: u16 = 0;
pub const CLOSE: u16 = 1;
pub const ATOM: u16 = 2;
pub const WIDE: u16 = 3;
const WIDE_RULE: usize = 16;

/// A list of items, each an atom, a list in brackets, or 16 tokens.
pub fn lists() -> Rules {
    let list = vec![
        vec![],
        vec![Nonterminal(0), Nonterminal(1)],
        vec![Nonterminal(0), Terminal(4), Nonterminal(1)],
    ];
    let nested = vec![Terminal(OPEN), Nonterminal(0), Terminal(CLOSE)];
    let item = vec![vec![Terminal(ATOM)], nested, vec![Terminal(WIDE); WIDE_RULE]];
    Rules { terminals: 5, of_nonterminal: vec![list, item] }
}

pub fn bench(stall_seed: Option<u64>) -> Bench {
    Bench { stall_seed, max_idle_clocks: Some(20_000), ..Bench::default() }
}

fn parser(stall_seed: Option<u64>) -> Parser {
    let generator = (Generator::new().with_stack_depth(ROOM.stack_depth))
        .with_memory_bytes(ROOM.memory_bytes)
        .with_word_bits(8 * ROOM.word_bytes)
        .with_max_records(512);
    generator.with_bench(bench(stall_seed)).compile(&grammar(&lists().text())).unwrap()
}

/// Jobs of every ending follow each other on one core.
pub fn run_random_jobs(parser: &Parser, room: Room, rng: &mut Rng, jobs: u64) -> [usize; 2] {
    let mut endings = [0, 0];
    for _ in 0..jobs {
        let tries = rng.usize(1..80);
        let mut sentence = lists().sentence(rng, tries, 200);
        let wanted = sentence.job(parser.format(), room);
        match (parser.call(&sentence.tokens), &wanted.fault) {
            (Ok(tree), None) => assert_eq!(tree, sentence.tree()),
            (Err(error), Some(fault)) => {
                assert!(error.message().contains(fault.trim_end_matches('s')), "{fault}: {error}");
                assert_eq!(
                    (error.kind(), error.position()),
                    (ErrorKind::Limit, Some(wanted.position))
                );
            }
            (result, fault) => panic!("{result:?}, and not {fault:?}"),
        }
        endings[usize::from(wanted.fault.is_some())] += 1;

        let position = rng.usize(..=wanted.position);
        sentence.tokens.insert(position, rng.choice([5, 6, 7, 8, 8 + ATOM, u16::MAX]).unwrap());
        let error = parser.call(&sentence.tokens).unwrap_err();
        assert_eq!(
            (error.kind(), error.position()),
            (ErrorKind::Malformed, Some(position)),
            "{error}"
        );
    }
    endings
}

#[test]
#[ignore = "needs Verilator"]
fn random_stalls_and_earlier_faults_change_no_result() {
    let run = |seed| run_random_jobs(&parser(Some(seed)), ROOM, &mut Rng::with_seed(seed), 12);
    let endings =
        (0..rounds(6)).map(run).fold([0, 0], |sum, each| [sum[0] + each[0], sum[1] + each[1]]);
    assert!(endings.iter().all(|&count| count >= 10), "{endings:?}");
}

#[test]
#[ignore = "needs Verilator"]
fn an_error_names_its_token_and_the_callers_line() {
    let parser = parser(Some(1));
    let syntax = |tokens: &[u16], at, words| (tokens.to_vec(), ErrorKind::Malformed, at, words);
    for (tokens, kind, position, words) in [
        syntax(&[CLOSE], 0, "syntax error at token 0, `t1`"),
        syntax(&[OPEN, ATOM, CLOSE, CLOSE, ATOM], 3, "syntax error at token 3, `t1`"),
        syntax(&[ATOM, WIDE, WIDE, ATOM], 3, "syntax error at token 3, `t2`"),
        syntax(&[OPEN, ATOM], 2, "syntax error at the end of the input, after 2 token(s)"),
        syntax(&[ATOM, 5], 1, "token 1, whose number 5 is no terminal's"),
        (vec![OPEN; 99], ErrorKind::Limit, 16, "stack of 32 symbol(s) is full at token 16"),
        (vec![ATOM; 999], ErrorKind::Limit, 256, "outgrows 512 record(s) at token 256"),
        (vec![WIDE; 9999], ErrorKind::Limit, 2736, "outgrows its 4096 byte(s) of memory"),
    ] {
        let (error, line) = (parser.call(&tokens).unwrap_err(), line!());
        assert!(error.message().contains(words), "{error}");
        assert_eq!((error.kind(), error.position()), (kind, Some(position)), "{error}");
        assert_eq!(nikola_lang::Error::from(error).line(), Some(line));
        assert_eq!(parser.call(&[]).unwrap().records().len(), 1);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_shift_and_a_child_each_take_a_clock() {
    let parser = parser(None);
    let clocks = |item: &[u16], items| parser.call_with_clocks(&item.repeat(items)).unwrap().1;
    let for_each = |item: &[u16]| (clocks(item, 110) - clocks(item, 10)) as f64 / 100.0;
    // The serializer sets the pace: 17 shifts, 16 children of the item, and 3 of the list.
    assert_eq!(for_each(&[[4].as_slice(), &[WIDE; WIDE_RULE]].concat()), 36.0);
    // The parser does: a shift, and two reductions of three clocks.
    assert_eq!(for_each(&[ATOM]), 7.0);
    assert!(clocks(&[], 0) <= 16, "{}", clocks(&[], 0));
}

#[test]
#[ignore = "needs Verilator"]
fn threads_call_at_once() {
    let parser = &parser(Some(2));
    std::thread::scope(|scope| {
        for atoms in [50, 100, 150] {
            scope.spawn(move || {
                assert_eq!(parser.call(&vec![ATOM; atoms]).unwrap().root().tokens(), 0..atoms);
            });
        }
    });
}
