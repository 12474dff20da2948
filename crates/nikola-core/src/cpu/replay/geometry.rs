//! The shape of a cache, and its text: `4MB,8,64`.

use nikola_lang::{Error, ErrorKind, Result};
use std::fmt;
use std::str::FromStr;

/// A miss looks at every way of its set.
const MAX_WAYS: u64 = 1024;
/// The model keeps a word for each.
const MAX_LINES: u64 = 1 << 24;
const UNITS: [(&str, u64); 4] = [("G", 1 << 30), ("M", 1 << 20), ("K", 1 << 10), ("", 1)];

/// A set-associative cache that drops the least recently used line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    bytes: u64,
    ways: u64,
    line: u64,
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::new(ErrorKind::Malformed, message))
}

impl Geometry {
    pub fn new(bytes: u64, ways: u64, line: u64) -> Result<Self> {
        if !line.is_power_of_two() || !(4..=4096).contains(&line) {
            return refuse(format!("a line is a power of two from 4 to 4096 bytes, not {line}"));
        }
        if !(1..=MAX_WAYS).contains(&ways) {
            return refuse(format!("a cache has 1 to {MAX_WAYS} ways, not {ways}"));
        }
        let (set, size) = (ways * line, Size(bytes));
        if bytes / line > MAX_LINES {
            let most = Size(MAX_LINES * line);
            return refuse(format!("with lines of {line} bytes the limit is {most}, not {size}"));
        }
        if bytes == 0 || !bytes.is_multiple_of(set) {
            let near = Size(bytes.max(1).next_multiple_of(set));
            return refuse(format!(
                "{size} is not a whole number of sets, each {ways} way(s) of {line} bytes; {near} is"
            ));
        }
        Ok(Self { bytes, ways, line })
    }

    pub fn bytes(self) -> u64 {
        self.bytes
    }

    pub fn ways(self) -> u64 {
        self.ways
    }

    /// The bytes in a line.
    pub fn line(self) -> u64 {
        self.line
    }

    pub fn sets(self) -> u64 {
        self.bytes / (self.ways * self.line)
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self { bytes: 4 << 20, ways: 8, line: 64 }
    }
}

/// Bytes, in the largest unit that divides them.
struct Size(u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fits = |&(_, unit): &(&str, u64)| self.0 >= unit && self.0.is_multiple_of(unit);
        let (prefix, unit) = UNITS.into_iter().find(fits).unwrap_or(("", 1));
        write!(f, "{}{prefix}B", self.0 / unit)
    }
}

/// `32768`, `32k`, `32 KiB` or `1.25MB`.
fn bytes_in(text: &str) -> Option<u64> {
    let text = text.to_ascii_uppercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let is_named = |&(prefix, _): &(&str, u64)| match text[number.len()..].strip_prefix(prefix) {
        Some("IB") => !prefix.is_empty(),
        ending => matches!(ending, Some("" | "B")),
    };
    let (_, unit) = UNITS.into_iter().find(is_named)?;
    let bytes = number.trim_end().parse::<f64>().ok()? * unit as f64;
    (bytes >= 0.0 && bytes.fract() == 0.0).then_some(bytes as u64)
}

impl FromStr for Geometry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let [size, ways, line] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
            return refuse(format!("a cache is SIZE,WAYS,LINE, such as 4MB,8,64, not {text:?}"));
        };
        let read = |number: Option<u64>, wanted: &str, text: &str| {
            number.map_or_else(|| refuse(format!("{wanted}, not {text:?}")), Ok)
        };
        Self::new(
            read(bytes_in(size), "a size is a whole number of bytes, such as 32KB or 1.5MB", size)?,
            read(ways.parse().ok(), "the ways are a whole number, such as 8", ways)?,
            read(bytes_in(line), "a line is a whole number of bytes, such as 64", line)?,
        )
    }
}

impl fmt::Display for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{},{}", Size(self.bytes), self.ways, self.line)
    }
}
