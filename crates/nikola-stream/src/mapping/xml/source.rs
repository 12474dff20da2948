//! A file's text, the way that it was saved, and places in it.

use crate::failure::from_io;
use nikola_lang::trace::Site;
use nikola_lang::{Error, ErrorKind, Result};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The text of a file, without its byte order mark.
pub struct Source {
    /// The file, or a name for text that came from none.
    pub path: PathBuf,
    pub text: String,
    encoding: Encoding,
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8 { marked: bool },
    Utf16 { marked: bool, big: bool },
}

impl Source {
    pub fn new(name: &str, text: &str, limit: usize) -> Result<Arc<Self>> {
        Self::decode(name.into(), text.as_bytes(), limit)
    }

    /// Reads a file of at most `limit` bytes.
    pub fn open(path: &Path, limit: usize) -> Result<Arc<Self>> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|why| from_io(&format!("read {}", path.display()), &why))?;
        Self::decode(path.into(), &bytes, limit)
    }

    fn decode(path: PathBuf, bytes: &[u8], limit: usize) -> Result<Arc<Self>> {
        if bytes.len() > limit {
            let message =
                format!("{} is larger than the limit of {} MiB", path.display(), limit >> 20);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let (encoding, body) = match bytes {
            [0xef, 0xbb, 0xbf, body @ ..] => (Encoding::Utf8 { marked: true }, body),
            [0xff, 0xfe, body @ ..] => (Encoding::Utf16 { marked: true, big: false }, body),
            [0xfe, 0xff, body @ ..] => (Encoding::Utf16 { marked: true, big: true }, body),
            [1..=255, 0, ..] => (Encoding::Utf16 { marked: false, big: false }, bytes),
            [0, 1..=255, ..] => (Encoding::Utf16 { marked: false, big: true }, bytes),
            _ => (Encoding::Utf8 { marked: false }, bytes),
        };
        let text: String = match encoding {
            Encoding::Utf8 { .. } => {
                body.utf8_chunks().take(1).map(|chunk| chunk.valid()).collect()
            }
            Encoding::Utf16 { big, .. } => {
                let unit = if big { u16::from_be_bytes } else { u16::from_le_bytes };
                let units = body.as_chunks().0.iter().map(|&pair| unit(pair));
                char::decode_utf16(units).map_while(Result::ok).collect()
            }
        };
        let source = Arc::new(Self { path, text, encoding });
        if source.bytes().len() < bytes.len() {
            let end = Place::new(&source, source.text.len());
            return Err(
                end.error("this character is neither UTF-8 nor UTF-16: save the file as UTF-8")
            );
        }
        Ok(source)
    }

    /// The same file, with another text.
    pub fn edited(&self, text: String) -> Arc<Self> {
        Arc::new(Self { path: self.path.clone(), text, encoding: self.encoding })
    }

    /// The text, encoded as it was read.
    pub fn bytes(&self) -> Vec<u8> {
        let (Encoding::Utf8 { marked } | Encoding::Utf16 { marked, .. }) = self.encoding;
        let text = [if marked { "\u{feff}" } else { "" }, &self.text].concat();
        match self.encoding {
            Encoding::Utf8 { .. } => text.into_bytes(),
            Encoding::Utf16 { big: true, .. } => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Encoding::Utf16 { big: false, .. } => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
        }
    }
}

/// A byte of a [`Source`]. Its line and column are counted only for an error.
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub offset: usize,
}

impl Place {
    pub fn new(source: &Arc<Source>, offset: usize) -> Self {
        Self { source: source.clone(), offset }
    }

    pub fn site(&self) -> Site {
        let before = &self.source.text[..self.offset];
        let breaks = before.matches(['\r', '\n']).count() - before.matches("\r\n").count();
        let column = before.chars().rev().take_while(|c| !matches!(c, '\r' | '\n')).count();
        let file = self.source.path.display().to_string().into();
        Site { file, line: breaks as u32 + 1, column: column as u32 + 1 }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Malformed, message).at(self.site())
    }

    pub fn past_limit(&self, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Limit, message).at(self.site())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.site())
    }
}
