//! XML as people save it, read into elements that know their places, and written again.

mod source;
mod syntax;
mod writer;

pub use source::{Place, Source};
pub use syntax::parse;
pub use writer::{Writer, replace_file};

use super::words::{hint, quoted};
use nikola_lang::{Error, Result};
use std::ops::Range;

/// How deep elements may nest. The deepest graph fits, with room for what goes round it.
pub const MAX_DEPTH: usize = 2 * crate::outline::MAX_DEPTH;

/// An element. Its tag and its attributes' names are in lower case.
#[derive(Clone, Debug)]
pub struct Element {
    pub tag: String,
    pub place: Place,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    /// Its text, unless that is blank.
    pub text: Option<(String, Place)>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub value: String,
    pub place: Place,
    /// The bytes between its quotes.
    pub range: Range<usize>,
}

/// A value, and where a file gave it.
#[derive(Clone, Debug)]
pub struct Given<T> {
    pub value: T,
    pub place: Place,
}

/// Reads a value, or says what it must be.
pub type Reading<T> = fn(&str) -> Result<T, String>;

impl Element {
    /// Refuses text, and attributes and children other than these.
    pub fn allow(&self, attributes: &[&str], children: &[&str]) -> Result<()> {
        self.no_text()?;
        let known = |attribute: &&Attribute| attributes.contains(&&*attribute.name);
        if let Some(Attribute { name, place, .. }) = self.attributes.iter().find(|it| !known(it)) {
            let hint = hint(name, attributes.iter().copied(), "it takes");
            return Err(place.error(format!(
                "<{}> has no attribute {}{hint}",
                self.tag,
                quoted(name)
            )));
        }
        match self.children.iter().find(|child| !children.contains(&&*child.tag)) {
            Some(child) => Err(child.misplaced(&format!("<{}>", self.tag), children)),
            None => Ok(()),
        }
    }

    /// The error for an element in `parent`, which holds only `allowed`.
    pub fn misplaced(&self, parent: &str, allowed: &[&str]) -> Error {
        let hint = hint(&self.tag, allowed.iter().copied(), "it holds");
        self.place.error(format!("{parent} can't hold the tag {}{hint}", quoted(&self.tag)))
    }

    fn no_text(&self) -> Result<()> {
        let Some((text, place)) = &self.text else { return Ok(()) };
        let line = quoted(text.trim().lines().next().unwrap_or_default());
        Err(place.error(format!(
            "the text {line} stands outside any tag; a comment is written <!-- so -->"
        )))
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// The attribute `name`, unless it is missing or empty.
    pub fn given<T>(&self, name: &str, read: Reading<T>) -> Result<Option<Given<T>>> {
        let Some(Attribute { value, place, .. }) =
            self.attribute(name).filter(|it| !it.value.is_empty())
        else {
            return Ok(None);
        };
        match read(value) {
            Ok(value) => Ok(Some(Given { value, place: place.clone() })),
            Err(why) => Err(place.error(format!("`{name}` is {}, {why}", quoted(value)))),
        }
    }

    pub fn value<T>(&self, name: &str, read: Reading<T>) -> Result<Option<T>> {
        Ok(self.given(name, read)?.map(|given| given.value))
    }

    pub fn required<T>(&self, name: &str, read: Reading<T>) -> Result<Given<T>> {
        let missing = || self.place.error(format!("<{}> needs a value for `{name}`", self.tag));
        self.given(name, read)?.ok_or_else(missing)
    }

    /// Refuses a file that a later nikola wrote.
    pub fn check_version(&self) -> Result<()> {
        let known = |text: &str| match text {
            "1" | "1.0" => Ok(()),
            _ => Err("but this nikola reads only version 1".into()),
        };
        self.given("version", known).map(drop)
    }
}
