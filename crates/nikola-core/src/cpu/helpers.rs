//! Picks from the headers the helpers that a program names. Parsing all of them would take the C
//! compiler longer than building a small program does.
//!
//! The headers are plain C, in which a macro whose body defines functions is a *template*. Those
//! are expanded here, so that each function can be kept or dropped by itself.

use crate::ir::{Map, Set};
use std::sync::LazyLock;

/// In the order that they build on each other.
const HEADERS: &[&str] = &[
    include_str!("include/runtime.h"),
    include_str!("include/plan.h"),
    include_str!("include/scalar.h"),
    include_str!("include/vector_types.h"),
    include_str!("include/machine.h"),
    include_str!("include/vector.h"),
    include_str!("include/memory.h"),
    include_str!("include/pack.h"),
];
/// It expands to more than all the others, so it is parsed only for a program that sorts.
const SORT_HEADER: &str = include_str!("include/sort.h");

/// A definition with the comments above it, or other text, which has no name and is always kept.
struct Item {
    name: Option<String>,
    text: String,
}

struct Template {
    parameters: Vec<String>,
    body: String,
}

#[derive(Default)]
struct Parser {
    items: Vec<Item>,
    templates: Map<String, Template>,
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The names of helpers in the code of `text`. One that is pasted to more shows as its first part.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    code.flat_map(|line| line.split(|c| !is_in_word(c)))
        .filter(|word| word.starts_with("nk_") || word.starts_with("NK_"))
}

/// What is between the first parentheses of `text`, split at its commas, and what follows them.
fn arguments(text: &str) -> (Vec<String>, &str) {
    let (list, rest) = text.split_once(')').expect("a template has parameters");
    let (_, list) = list.split_once('(').expect("a template has parameters");
    (list.split(',').map(|argument| argument.trim().into()).collect(), rest)
}

fn defines_function(line: &str) -> bool {
    ["NK_INLINE ", "NK_ROUTINE ", "NK_SHARED ", "static "]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

impl Template {
    fn expand(&self, arguments: &[String]) -> String {
        let substitute = |piece| -> [&str; 2] {
            let word = str::trim_end_matches(piece, |c| !is_in_word(c));
            let number = self.parameters.iter().position(|parameter| parameter == word);
            [number.map_or(word, |number| &arguments[number]), &piece[word.len()..]]
        };
        let pieces = self.body.split_inclusive(|c| !is_in_word(c));
        pieces.flat_map(substitute).filter(|&piece| piece != "#").collect()
    }
}

impl Parser {
    fn parse(&mut self, source: &str) {
        let (mut text, mut code_start, mut depth) = (String::new(), 0, 0);
        for line in source.lines() {
            let is_prose = line.is_empty() || line.starts_with("//");
            let is_before_code = code_start == text.len();
            text.extend([line, "\n"]);
            if is_prose && is_before_code {
                code_start = text.len();
                continue;
            }
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
            if depth == 0 && !line.ends_with(['\\', ',']) {
                self.add(std::mem::take(&mut text), std::mem::take(&mut code_start));
            }
        }
    }

    fn add(&mut self, text: String, code_start: usize) {
        let code = &text[code_start..];
        let first_name = names(code).next().unwrap_or_default().to_owned();
        let is_macro = code.starts_with("#define");
        if is_macro && code.lines().skip(1).any(defines_function) {
            let (parameters, body) = arguments(code);
            let tidy = |line: &str| {
                format!("{}\n", line.get(2..).unwrap_or("").trim_end_matches([' ', '\\']))
            };
            let body = body.lines().skip(1).map(tidy).collect();
            self.templates.insert(first_name, Template { parameters, body });
        } else if let Some(template) = self.templates.get(&first_name) {
            self.parse(&template.expand(&arguments(code).0));
        } else {
            let name = match defines_function(code) {
                true => names(code)
                    .find(|name| name.starts_with("nk_") && code.contains(&format!("{name}("))),
                false => is_macro.then_some(&*first_name),
            };
            self.items.push(Item { name: name.map(String::from), text });
        }
    }
}

fn items_of(headers: &[&str]) -> Vec<Item> {
    let mut parser = Parser::default();
    headers.iter().for_each(|header| parser.parse(header));
    parser.items
}

/// The headers, less the definitions that `program` does not reach.
pub fn for_program(program: &str) -> String {
    static COMMON: LazyLock<Vec<Item>> = LazyLock::new(|| items_of(HEADERS));
    static SORT: LazyLock<Vec<Item>> = LazyLock::new(|| items_of(&[SORT_HEADER]));
    let mut wanted: Set<&str> = names(program).collect();
    let sorts = wanted.iter().any(|name| name.contains("sort_"));
    let items: Vec<_> = COMMON.iter().chain(if sorts { &SORT[..] } else { &[] }).collect();
    let fixed = items.iter().filter(|item| item.name.is_none());
    wanted.extend(fixed.flat_map(|item| names(&item.text)));
    let mut prefixes = Vec::new();
    let mut is_kept: Vec<_> = items.iter().map(|item| item.name.is_none()).collect();
    // Only a macro can name what comes after it, so few rounds are needed.
    loop {
        let before = wanted.len();
        for (item, is_kept) in items.iter().zip(&mut is_kept).rev() {
            if let Some(name) = item.name.as_deref().filter(|_| !*is_kept)
                && (wanted.contains(name) || prefixes.iter().any(|start| name.starts_with(start)))
            {
                *is_kept = true;
                wanted.extend(names(&item.text));
                prefixes.extend(names(&item.text).filter(|name| name.ends_with('_')));
            }
        }
        if wanted.len() == before {
            let kept = items.iter().zip(is_kept).filter(|&(_, is_kept)| is_kept);
            return kept.map(|(item, _)| &*item.text).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::for_program;

    #[test]
    fn a_program_gets_what_it_reaches_and_no_more() {
        let text = for_program("x = nk_abs_vi16(y); // nk_sqrt_vf32");
        for kept in ["vi16 nk_abs_vi16(", "vi16 nk_max_vi16(", "#define NK_BLEND_i16"] {
            assert!(text.contains(kept), "{kept}");
        }
        for dropped in ["nk_abs_vi32", "nk_sqrt_vf32", "nk_sort_range", "NK_INT_VECTOR"] {
            assert!(!text.contains(dropped), "{dropped}");
        }
    }
}
