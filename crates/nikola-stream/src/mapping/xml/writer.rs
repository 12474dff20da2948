//! Writes indented XML, and replaces files.

use super::Element;
use crate::failure::from_io;
use nikola_lang::Result;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

#[derive(Default)]
pub struct Writer {
    text: String,
    open: Vec<String>,
}

impl Writer {
    pub fn empty(&mut self, tag: &str, attributes: &[(&str, String)]) {
        self.tag(tag, attributes, "/>\n");
    }

    pub fn open(&mut self, tag: &str, attributes: &[(&str, String)]) {
        self.tag(tag, attributes, ">\n");
        self.open.push(tag.into());
    }

    pub fn close(&mut self) {
        let tag = self.open.pop().expect("an element is open");
        self.line(&format!("</{tag}>\n"));
    }

    /// Writes an element that holds only `text`.
    pub fn text(&mut self, tag: &str, attributes: &[(&str, String)], text: &str) {
        self.tag(tag, attributes, &format!(">{}</{tag}>\n", escape(text)));
    }

    /// Writes an element that was read, without its comments.
    pub fn copy(&mut self, element: &Element) {
        let attributes: Vec<_> =
            element.attributes.iter().map(|it| (&*it.name, it.value.clone())).collect();
        if element.children.is_empty() {
            return self.empty(&element.tag, &attributes);
        }
        self.open(&element.tag, &attributes);
        element.children.iter().for_each(|child| self.copy(child));
        self.close();
    }

    /// Writes a comment of our own, which holds no user's text.
    pub fn comment(&mut self, text: &'static str) {
        self.line(&format!("<!-- {text} -->\n"));
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn tag(&mut self, tag: &str, attributes: &[(&str, String)], end: &str) {
        let attributes =
            attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escape(value)));
        self.line(&format!("<{tag}{}{end}", attributes.collect::<String>()));
    }

    fn line(&mut self, text: &str) {
        self.text += &"  ".repeat(self.open.len());
        self.text += text;
    }
}

/// `text` as it stands between tags, or in double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Gives the file at `path` these bytes, or on a failure leaves it as it was.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> io::Result<()> {
        let Some(old) = fs::metadata(path).ok().filter(|old| old.is_file()) else {
            return fs::write(path, bytes);
        };
        // A link must stay one, and a file that may not be written must not be replaced.
        let target = fs::canonicalize(path)?;
        fs::OpenOptions::new().write(true).open(&target)?;
        let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        new.write_all(bytes)?;
        new.as_file().set_permissions(old.permissions())?;
        new.persist(target).map(drop).map_err(|failed| failed.error)
    };
    replace().map_err(|why| from_io(&format!("write {}", path.display()), &why))
}
