//! From text to elements, and the words for text that is not XML.

use super::{Attribute, Element, MAX_DEPTH, Place, Source};
use nikola_lang::{Error, Result};
use roxmltree::{Document, Error as Fault, TextPos};
use std::sync::Arc;

/// A root of our own goes round the text, since a file need have none.
const ROOT: &str = "whole-file";
const SHIFT: usize = ROOT.len() + "<>".len();
/// No element knows this many attributes.
const MAX_ATTRIBUTES: usize = 64;

/// The elements at the top of `source`.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Element>> {
    let text = &source.text;
    if let Some((start, _)) =
        text.match_indices('<').find(|(start, _)| is_crowded(&text[start + 1..]))
    {
        let message = format!("this element has more than {MAX_ATTRIBUTES} attributes");
        return Err(Place::new(source, start).past_limit(message));
    }
    // Only at a document's very start may the declaration stand, so it is blanked.
    let declaration = match text.trim_start().strip_prefix("<?xml") {
        Some(rest) if rest.starts_with(char::is_whitespace) => {
            text.find("?>").map_or(0, |end| end + 2)
        }
        _ => 0,
    };
    let wrapped = format!("<{ROOT}>{}{}</{ROOT}>", " ".repeat(declaration), &text[declaration..]);
    let document = Document::parse(&wrapped).map_err(|fault| explain(source, &wrapped, &fault))?;
    let top = element(source, document.root_element(), 0)?;
    top.no_text()?;
    Ok(top.children)
}

/// Whether the tag at the start of `rest` has too many values. The parser compares each attribute
/// with every other, so this is found before it runs.
fn is_crowded(rest: &str) -> bool {
    let (mut quote, mut values) = (None, 0);
    for byte in rest.bytes().take_while(|&byte| byte != b'<' && !rest.starts_with(['!', '?'])) {
        match (quote, byte) {
            (None, b'>') => break,
            (None, b'"' | b'\'') => (quote, values) = (Some(byte), values + 1),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    values > MAX_ATTRIBUTES
}

fn element(source: &Arc<Source>, node: roxmltree::Node, depth: usize) -> Result<Element> {
    let at = |offset: usize| Place::new(source, offset.saturating_sub(SHIFT));
    let place = at(node.range().start);
    if depth > MAX_DEPTH {
        return Err(place.past_limit(format!("elements nest more than {MAX_DEPTH} deep")));
    }
    let tag = node.tag_name().name().to_lowercase();
    let mut made = Element { tag, place, attributes: Vec::new(), children: Vec::new(), text: None };
    // Attributes of other namespaces, such as a schema's location, are for other programs.
    for attribute in node.attributes().filter(|attribute| attribute.namespace().is_none()) {
        let (name, range) = (attribute.name().to_lowercase(), attribute.range_value());
        let place = at(attribute.range().start);
        if made.attributes.iter().any(|earlier| earlier.name == name) {
            return Err(place.error(format!("`{name}` is given twice")));
        }
        let (value, range) =
            (attribute.value().trim().into(), range.start - SHIFT..range.end - SHIFT);
        made.attributes.push(Attribute { name, value, place, range });
    }
    for child in node.children() {
        if child.is_element() {
            made.children.push(element(source, child, depth + 1)?);
        } else if let Some(text) =
            child.text().filter(|text| child.is_text() && !text.trim().is_empty())
        {
            let raw = &node.document().input_text()[child.range()];
            let start = at(child.range().end - raw.trim_start().len());
            made.text.get_or_insert((String::new(), start)).0.push_str(text);
        }
    }
    Ok(made)
}

fn explain(source: &Arc<Source>, wrapped: &str, fault: &Fault) -> Error {
    let text = &source.text;
    let offset = match fault {
        Fault::UnexpectedEndOfStream | Fault::UnclosedRootNode => text.len(),
        _ => offset(wrapped, fault.pos()).saturating_sub(SHIFT).min(text.len()),
    };
    let (place, rest) = (Place::new(source, offset), &text[offset..]);
    let found = rest.chars().next().unwrap_or(' ');
    let cause = match fault {
        _ if rest.starts_with("<!DOCTYPE") || rest.starts_with("<!ENTITY") => {
            return place.error("a DOCTYPE is not read, and entities are not expanded: remove it");
        }
        Fault::UnknownEntityReference(name, _) => {
            return place.error(format!("entities are not expanded: write out `&{name};`"));
        }
        Fault::UnexpectedCloseTag(open, close, _) if close == ROOT => {
            format!("<{open}> is never closed")
        }
        Fault::UnexpectedCloseTag(open, close, _) if open == ROOT => {
            format!("</{close}> closes nothing")
        }
        Fault::UnexpectedCloseTag(open, close, _) => {
            format!("</{close}> comes while <{open}> is open: close that, or end its tag with `/>`")
        }
        _ if rest.is_empty() => "the file ends inside a tag, a value or a comment".into(),
        _ if found == ',' => "there is a comma between attributes, where only spaces may be".into(),
        _ if found == ';' => {
            "there is a semicolon between attributes, where only spaces may be".into()
        }
        _ if "“”„‘’".contains(found) => {
            format!("{found} is a curly quote, where a straight one must be")
        }
        Fault::InvalidChar2("a quote", ..) => "this value is not in quotes".into(),
        Fault::InvalidChar2("a whitespace", ..) | Fault::InvalidName(_) if found == '<' => {
            "the tag before this one has no `>`".into()
        }
        Fault::InvalidChar2("a whitespace", ..) => format!("a space must come before {found:?}"),
        Fault::InvalidChar(b'"' | b'\'', b'<', _) | Fault::InvalidAttributeValue(_) => {
            "there is a `<` in a value: close the quote before it, or write `&lt;`".into()
        }
        Fault::InvalidChar(wanted, ..) => {
            format!("{found:?} stands where {:?} must", *wanted as char)
        }
        Fault::InvalidName(_) => format!("a name can't start with {found:?}"),
        Fault::MalformedEntityReference(_) => "an `&` must be written `&amp;`".into(),
        Fault::DuplicatedAttribute(name, _) => format!("`{name}` is given twice"),
        Fault::InvalidComment(_) => "a comment can't hold `--`".into(),
        // The parser's own positions count our root.
        other => other.to_string().replace(&format!(" at {}", other.pos()), ""),
    };
    place.error(format!("this is not XML: {cause}"))
}

fn offset(text: &str, position: TextPos) -> usize {
    let lines = text.split_inclusive('\n').take(position.row as usize - 1);
    let start: usize = lines.map(str::len).sum();
    start + text[start..].chars().take(position.col as usize - 1).map(char::len_utf8).sum::<usize>()
}
