//! Names for files and for code, made from names that may hold anything.

use std::collections::HashSet;

const LONGEST: usize = 64;

/// A name as a message shows it.
pub fn quoted(name: &str) -> String {
    format!("`{}`", on_one_line(name))
}

pub fn on_one_line(name: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    name.chars().map(show).collect()
}

pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 12;
    let names: Vec<_> = names.into_iter().collect();
    let shown: Vec<_> = names.iter().take(MOST).map(|name| quoted(name)).collect();
    match names.len() {
        0 => "none".into(),
        1..=MOST => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - MOST),
    }
}

/// For each name, one that is a single part of a path. They differ even where letter case does not
/// count, and a name that needs no change keeps its own.
pub fn file_stems(names: &[&str]) -> Vec<String> {
    let stem = |name: &str| {
        let plain = |c: char| if c.is_alphanumeric() || "-.:".contains(c) { c } else { '_' };
        let stem: String = name.chars().map(plain).collect();
        let stem = stem.trim_start_matches(['.', '-']);
        if stem.is_empty() { "_".into() } else { stem[..stem.floor_char_boundary(200)].to_owned() }
    };
    let mut taken = HashSet::new();
    derive(names, stem, |stem| taken.insert(stem.to_lowercase()))
}

/// For each name, an ASCII letter and then letters, digits and `_`. `claim` says whether the
/// language allows one, and that it is not yet taken.
pub fn identifiers(names: &[&str], claim: impl FnMut(&str) -> bool) -> Vec<String> {
    let identifier = |name: &str| {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let mut joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        joined.truncate(LONGEST);
        let joined = joined.trim_end_matches('_');
        match joined.starts_with(|c: char| c.is_ascii_alphabetic()) {
            true => joined.to_owned(),
            false => format!("x{joined}"),
        }
    };
    derive(names, identifier, claim)
}

pub fn identifier(name: &str, is_allowed: impl FnMut(&str) -> bool) -> String {
    identifiers(&[name], is_allowed).remove(0)
}

fn derive(
    names: &[&str],
    simplify: impl Fn(&str) -> String,
    mut claim: impl FnMut(&str) -> bool,
) -> Vec<String> {
    let simple: Vec<_> = names.iter().map(|name| simplify(name)).collect();
    let are_kept: Vec<_> =
        names.iter().zip(&simple).map(|(name, simple)| name == simple && claim(name)).collect();
    let choose = |(simple, is_kept): (String, bool)| {
        if is_kept || claim(&simple) {
            return simple;
        }
        let numbered = (2..names.len() + 3).map(|n| format!("{simple}_{n}"));
        // No number helps where a language objects to how a name starts, or to its capitals.
        let mut others = numbered.chain((1..).map(|n| format!("the_{simple}_{n}")));
        others.find(|other| claim(other)).expect("there is no end to them")
    };
    simple.into_iter().zip(are_kept).map(choose).collect()
}
