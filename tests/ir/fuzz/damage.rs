//! Changes text at random, a word or a few lines at a time.

use fastrand::Rng;

const ODD: &str =
    "\" \\ é \0 \u{2028} \u{feff} \r 0x 1e 1e999 - _ @ 99999999999999999999 # ; [] () | ..";

/// Words that can stand for one another, so that the text often still parses.
const KIN: [&str; 7] = [
    "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64",
    "0 1 2 3 6 7 -1 64 255 256 65535 65536 4294967296 9223372036854775807 -9223372036854775808",
    "+ - * / % & | ^ << >> < <= > >= == !=",
    "add sub mul div rem min max and or xor shl shr within lt",
    "neg not abs sqrt floor exp ln sin count_ones leading_zeros canonical_nan sort argsort",
    "store compact rows runs reduce scan scan_exclusive scatter bins",
    "index key slice offsets cover no_offsets divisor empty shapes product broadcast size memory",
];

/// Words, and single characters of anything else. Comments are left out.
fn pieces(text: &str) -> Vec<&str> {
    let code = text.lines().filter(|line| !line.starts_with("//"));
    let is_break = |c: char| !c.is_alphanumeric() && c != '_' && c != '.';
    let split = code.flat_map(|line| line.split_inclusive(is_break).chain(["\n"]));
    let parted = split.map(|piece| piece.split_at(piece.trim_end_matches(is_break).len()));
    parted.flat_map(|(word, rest)| [word, rest]).filter(|piece| !piece.is_empty()).collect()
}

fn one_of<'t>(rng: &mut Rng, words: &'t str) -> &'t str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

/// `text` with a change or two, some of which borrow from `other`.
pub fn damage(rng: &mut Rng, text: &str, other: &str) -> String {
    let [mut text, other] = [text, other].map(|text| [pieces(text), vec!["\n"]].concat());
    for _ in 0..rng.usize(1..3) {
        // Spaces are half of the pieces, and say nothing.
        let mut place =
            || (0..3).map(|_| rng.usize(..text.len())).max_by_key(|&at| text[at] != " ");
        let (at, from) = (place().unwrap(), place().unwrap());
        let word = text[at];
        let kin = KIN.into_iter().find(|kin| kin.split(' ').any(|member| member == word));
        match (rng.u8(..16), kin) {
            (0, _) => text[at] = "",
            (1, _) => text[at] = one_of(rng, ODD),
            (2, _) => text.insert(at, text[from]),
            (3, _) => text.swap(at, from),
            (4, _) => text.truncate(at + 1),
            (5, _) => text[at] = rng.choice(&other).unwrap(),
            (6, _) => _ = text.splice(at..at, some_lines(rng, &other).to_vec()),
            (7, _) => {
                _ = text.splice(
                    at..at,
                    text[at..].iter().take(rng.usize(..12)).copied().collect::<Vec<_>>(),
                )
            }
            (8..11, Some(kin)) => {
                let member = one_of(rng, kin);
                text.iter_mut().filter(|piece| **piece == word).for_each(|piece| *piece = member);
            }
            (_, Some(kin)) => text[at] = one_of(rng, kin),
            // The nearest word before it that starts alike is likely a name in scope.
            _ => {
                let alike = |piece: &&&str| piece.chars().next() == word.chars().next();
                let earlier = text[..at].iter().rev().filter(alike).nth(rng.usize(..6));
                text[at] = earlier.copied().unwrap_or(text[from]);
            }
        }
    }
    text.concat()
}

fn some_lines<'p, 't>(rng: &mut Rng, text: &'p [&'t str]) -> &'p [&'t str] {
    let ends: Vec<_> = (0..text.len()).filter(|&at| text[at] == "\n").collect();
    let first = rng.usize(..ends.len());
    &text[ends[first]..=ends[(first + rng.usize(1..5)).min(ends.len() - 1)]]
}
