//! Random grammars with little room, in Icarus: every word and every fault is as it must be.

use crate::sentences::{Room, Rules, Symbol};
use crate::{grammar, icarus, rounds};
use fastrand::Rng;
use nikola_parser::{Generator, Grammar, Parser};
use std::collections::BTreeMap;

fn random_rules(rng: &mut Rng) -> Rules {
    let (terminals, nonterminals) = (rng.u16(1..=9), rng.u16(1..=5));
    let longest = rng.choice([1, 2, 3, 4, 7, 8]).unwrap();
    let mut rules_of = |own: u16| {
        let count = rng.usize(1..=4);
        let rule = |number| {
            let least = if number == 0 { own + 1 } else { 0 };
            let length = rng.usize(0..=longest);
            let symbol = |_| match rng.bool() && least < nonterminals {
                true => Symbol::Nonterminal(rng.u16(least..nonterminals)),
                false => Symbol::Terminal(rng.u16(..terminals)),
            };
            (0..length).map(symbol).collect()
        };
        (0..count).map(rule).collect()
    };
    Rules { terminals, of_nonterminal: (0..nonterminals).map(&mut rules_of).collect() }
}

fn compile(grammar: &Grammar, room: Room, max_records: Option<usize>) -> Parser {
    let generator = (Generator::new().with_stack_depth(room.stack_depth))
        .with_memory_bytes(room.memory_bytes)
        .with_word_bits(8 * room.word_bytes);
    let limited = max_records.map(|records| generator.clone().with_max_records(records));
    limited.unwrap_or(generator).compile(grammar).unwrap()
}

#[test]
#[ignore = "needs Icarus"]
fn words_and_faults_are_those_of_the_derivation() {
    let mut endings = BTreeMap::<_, usize>::new();
    for seed in 0..rounds(30) {
        let rng = &mut Rng::with_seed(seed);
        // With no conflict a grammar is unambiguous, so a derivation is the only right tree.
        let (rules, grammar) = std::iter::repeat_with(|| random_rules(rng))
            .filter(|rules| {
                rules.sentence(&mut Rng::with_seed(0), 9, 40).tree().records().len() > 8
            })
            .find_map(|rules| Grammar::new("random.y", &rules.text()).ok().map(|all| (rules, all)))
            .unwrap();
        let word_bytes = rng.choice([1, 1, 2, 3, 8]).unwrap();
        let stack_depth = rng.choice([1, 2, 4, 7, 8, 9, 16, 32]).unwrap();
        let memory_bytes = rng.usize(10..40).next_multiple_of(word_bytes);
        let room = Room { stack_depth, memory_bytes, word_bytes };
        let max_records = rng.choice([None, None, Some(1), Some(4), Some(7), Some(16)]).unwrap();
        let parser = compile(&grammar, room, max_records);

        let sentences: Vec<_> =
            (0..12).map(|size| rules.sentence(rng, 1 + 3 * size, 4 * size)).collect();
        let inputs: Vec<_> = sentences.iter().map(|sentence| sentence.tokens.clone()).collect();
        for (sentence, job) in sentences.iter().zip(icarus::run(&parser, &inputs)) {
            let wanted = sentence.job(parser.format(), room);
            assert_eq!(
                job,
                wanted,
                "seed {seed}, {room:?}, {:?}\n{}",
                sentence.tokens,
                rules.text()
            );
            if job.fault.is_none() {
                assert_eq!(
                    parser.format().decode(&job.bytes, job.records).unwrap(),
                    sentence.tree()
                );
            }
            *endings.entry(job.fault).or_default() += 1;
        }
    }
    assert!(endings.len() == 4 && endings.values().all(|&count| count >= 5), "{endings:?}");
}

#[test]
#[ignore = "needs Icarus"]
fn each_limit_can_be_filled_to_its_last_place() {
    // With n tokens there are n + 1 records and symbols on the stack, the first with no children.
    let right = grammar("%%\nlist: | 'a' list;");
    let ending = |stack_depth, memory_bytes, max_records, lengths: [usize; 3]| {
        let parser =
            compile(&right, Room { stack_depth, memory_bytes, word_bytes: 1 }, Some(max_records));
        let jobs = icarus::run(&parser, &lengths.map(|length| vec![0; length]));
        let ending =
            |job: icarus::Job| (job.fault.unwrap_or_default(), job.records, job.bytes.len());
        jobs.into_iter().map(ending).collect::<Vec<_>>()
    };
    let is = |fault: &str, records, bytes| (String::from(fault), records, bytes);
    // With 5 bits for a payload, a record has 2 bits or 14.
    assert_eq!(ending(8, 99, 32, [7, 8, 9]), [is("", 8, 13), is("stack", 0, 0), is("stack", 0, 0)]);
    assert_eq!(ending(99, 9, 32, [5, 6, 5]), [is("", 6, 9), is("memory", 6, 9), is("", 6, 9)]);
    assert_eq!(
        ending(99, 99, 32, [31, 32, 0]),
        [is("", 32, 55), is("records", 32, 55), is("", 1, 1)]
    );
}

#[test]
#[ignore = "needs Icarus"]
fn a_field_may_have_no_bits() {
    let room = Room { stack_depth: 1, memory_bytes: 1, word_bytes: 1 };
    for (text, tokens, widths, byte) in [
        ("%%\nonly: 'a';", vec![0], [0, 1, 0], 0b01),
        ("%start second\n%%\nfirst: ; second: ;", vec![], [1, 0, 0], 0b1),
    ] {
        let parser = compile(&grammar(text), room, Some(1));
        let format = parser.format();
        assert_eq!([format.symbol_bits(), format.count_bits(), format.payload_bits()], widths);
        let jobs = icarus::run(&parser, &[tokens, vec![0, 0]]);
        assert_eq!((&jobs[0].bytes[..], jobs[0].records, &jobs[0].fault), (&[byte][..], 1, &None));
        assert_eq!(format.encode(&format.decode(&[byte], 1).unwrap()).unwrap(), [byte]);
        assert_eq!(jobs[1].fault.as_deref(), Some("syntax"));
    }
}
