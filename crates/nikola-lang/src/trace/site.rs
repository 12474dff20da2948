//! Places in the user's source.

use std::borrow::Cow;
use std::fmt;
use std::panic::Location;

crate::table_id! {
    /// An entry of a program's table of sites. Generated code knows sites only by number.
    SiteId
}

/// A place in a Rust file, or in a file of IR text. Where there are no lines, as in a model,
/// `line` is 0 and `file` describes the whole place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: Cow<'static, str>,
    pub line: u32,
    pub column: u32,
}
crate::packed!(struct Site { file, line, column });

impl Site {
    /// A place that has no line.
    pub fn described(place: String) -> Self {
        Self { file: place.into(), line: 0, column: 0 }
    }
}

impl From<&'static Location<'static>> for Site {
    fn from(location: &'static Location<'static>) -> Self {
        Self { file: location.file().into(), line: location.line(), column: location.column() }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// Whether `location` is in this crate or in Rust's own library. That is the caller which a
/// function sees when it is passed by name, as in `xs.map(Exp::exp)`, and it tells users nothing.
pub(super) fn is_plumbing(location: &Location) -> bool {
    let ours = &file!()[..file!().len() - "trace/site.rs".len()];
    let file = location.file();
    // Built by a bare `rustc`, our folder is a plain `src/`, which users have too.
    let in_ours = ours.len() > "src/".len() && file.starts_with(ours);
    in_ours || file.starts_with("/rustc/") || file.contains("rustlib/src/rust/library/")
}
