//! The decoder and saved trees, on bytes that are wrong.

use crate::calls::lists;
use crate::{assert_refused, grammar, rounds};
use fastrand::Rng;
use nikola_lang::ErrorKind::Malformed;
use nikola_parser::Child::{Record, Terminal};
use nikola_parser::{Child, Format, Generator, Tree};

/// Three nonterminals, three terminals, and rules of up to two symbols.
const SMALL: &str = "%token a b c\n%%\nx: y z; y: a b; z: c;";

fn format_of(text: &str, max_records: usize) -> Format {
    Generator::new().with_max_records(max_records).compile(&grammar(text)).unwrap().format().clone()
}

fn small_tree() -> Tree {
    let children = [&[Terminal(0), Terminal(1)][..], &[Terminal(2)], &[Record(0), Record(1)]];
    Tree::new([1, 2, 0].into_iter().zip(children)).unwrap()
}

#[test]
fn a_record_knows_its_tokens() {
    let children =
        [&[][..], &[Terminal(0), Terminal(1)], &[Terminal(2), Record(0), Terminal(2), Record(1)]];
    let tree = Tree::new([1, 1, 0].into_iter().zip(children)).unwrap();
    assert_eq!(Vec::from_iter(tree.records().map(|record| record.tokens())), [1..1, 2..4, 0..4]);
    assert_eq!((tree.root().symbol(), tree.root().children()), (0, children[2]));
}

#[test]
fn each_flaw_of_a_record_is_named() {
    // With 8 records a head has 4 bits, and so has a child: these are hex digits, the first lowest.
    let format = format_of(SMALL, 8);
    assert_eq!(format.decode(&[0x09, 0x62, 0x84, 0x31, 0, 0], 3).unwrap(), small_tree());
    for (bytes, records, words) in [
        (&[0x09, 0x62, 0x84][..], 3, "record 2 of 3 is truncated"),
        (&[], 1, "record 0 of 1 is truncated"),
        (&[0x09, 0x62, 0x84, 0x51], 3, "record 2 points forward, to record 2"),
        (&[0x79, 0x62, 0x84, 0x31], 3, "record 0 points forward, to record 3"),
        (&[0x09, 0x62, 0x84, 0x33], 3, "record 2 points to record 1, which has a parent"),
        (&[0x09, 0x62, 0x84, 0x13], 3, "record 2 points to record 0, which has a parent"),
        (&[0x09, 0x62, 0x84, 0x30], 3, "record 0 has no parent"),
        (&[0x0b, 0x62, 0x84, 0x31], 3, "record 0 has nonterminal 3"),
        (&[0x0d, 0x62, 0x84, 0x31], 3, "record 0 has 3 children"),
        (&[0x09, 0x62, 0x86, 0x31], 3, "record 1 has terminal 3"),
        (&[0x09, 0x62], 1, "more than padding"),
        (&[0x09, 0x62, 0x84, 0x31, 0, 1], 3, "more than padding"),
        (&[], 0, "at least one record"),
        (&[0; 99], 9, "9 records are more than the format's 8"),
        (&[], usize::MAX, "more than the format's 8"),
    ] {
        assert_refused(format.decode(bytes, records), Malformed, words);
    }
    assert_refused(format_of(SMALL, 1 << 30).decode(&[0; 8], 1 << 30), Malformed, "truncated");
}

#[test]
fn the_encoder_refuses_what_would_not_come_back() {
    let one = |symbol, children: &[Child]| Tree::new([(symbol, children)]).unwrap();
    for (tree, words) in [
        (one(3, &[]), "nonterminal 3"),
        (one(0, &[Terminal(0); 3]), "3 children"),
        (one(0, &[Terminal(3)]), "terminal 3"),
        (small_tree(), "3 records are more than the format's 2"),
    ] {
        assert_refused(format_of(SMALL, 2).encode(&tree), Malformed, words);
    }
    assert_refused(Tree::new([(0, [Record(0)])]), Malformed, "points forward");
}

#[test]
fn damaged_bytes_are_refused_or_are_the_encoding_of_their_tree() {
    let (format, rng) = (format_of(&lists().text(), 300), &mut Rng::with_seed(1));
    let mut verdicts = [0, 0];
    for _ in 0..rounds(3000) {
        let tree = lists().sentence(rng, 2, 12).tree();
        let (mut bytes, records) = (format.encode(&tree).unwrap(), tree.records().len());
        assert_eq!(format.decode(&bytes, records).unwrap(), tree);
        assert!(format.decode(&bytes[..rng.usize(..bytes.len())], records).is_err());
        let bit = rng.usize(..8 * bytes.len());
        bytes[bit / 8] ^= 1 << (bit % 8);
        let decoded = format.decode(&bytes, records);
        verdicts[usize::from(decoded.is_ok())] += 1;
        if let Ok(other) = decoded {
            let mut again = format.encode(&other).unwrap();
            again.resize(bytes.len(), 0);
            assert!(other != tree && again == bytes);
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn a_deep_tree_needs_no_stack() {
    const DEPTH: usize = 50_000;
    let (grammar, format) = (grammar(SMALL), format_of(SMALL, DEPTH));
    let work = move || {
        let child = |index: usize| index.checked_sub(1).map_or(Terminal(0), Record);
        let tree = Tree::new((0..DEPTH).map(|index| (0, [child(index)]))).unwrap();
        assert!(format.decode(&format.encode(&tree).unwrap(), DEPTH).unwrap() == tree.clone());
        assert!(grammar.tree_from_bytes(&grammar.tree_to_bytes(&tree).unwrap()).unwrap() == tree);
        assert!(format!("{tree:?}").len() > DEPTH);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

const VERSION_1: &[u8] = b"\x89nktree\n\x01\0\0\0\0\0\0\0\x6e\xdc\x08\x99\x30\x42\xda\x8b\
                           \x03\0\0\0\0\0\0\0\x09\x19\x31\x03\xeb\x8e\x33\x51\x58\x97\x91\x67";

#[test]
fn version_1_of_a_saved_tree_stays_as_it_is() {
    assert_eq!(grammar(SMALL).tree_to_bytes(&small_tree()).unwrap(), VERSION_1);
    let respelled = "// The same.\n%token a\n%token b c\n%%\nx: y z { $$ = 1; };\ny: a b;\nz: c;\n";
    assert_eq!(grammar(respelled).tree_from_bytes(VERSION_1).unwrap(), small_tree());
}

#[test]
fn a_saved_tree_is_refused_if_it_is_damaged_newer_or_another_grammars() {
    let small = grammar(SMALL);
    for at in 0..VERSION_1.len() {
        assert_refused(small.tree_from_bytes(&VERSION_1[..at]), Malformed, "saved tree");
        let mut changed = VERSION_1.to_vec();
        changed[at] ^= 3;
        let words =
            if at == 8 { "has version 2, and this nikola reads version 1" } else { "saved tree" };
        assert_refused(small.tree_from_bytes(&changed), Malformed, words);
    }
    assert_refused(small.tree_from_bytes(&[VERSION_1, b"\n"].concat()), Malformed, "damaged");
    for (old, new) in [("a b c", "b a c"), ("y z", "z y"), ("x", "w")] {
        let other = grammar(&SMALL.replacen(old, new, 1));
        assert_refused(
            other.tree_from_bytes(VERSION_1),
            Malformed,
            "other names or rules than those of \"test.y\"",
        );
    }
}
