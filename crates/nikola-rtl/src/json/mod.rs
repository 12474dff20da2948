//! Writes JSON, and with `reading`, reads it.

pub mod reading;

use nikola_core::ir::Site;
use std::fmt::{self, Display, Formatter, Write};

pub enum Json {
    Number(u64),
    Truth(bool),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(&'static str, Json)>),
}

impl Json {
    pub fn count(count: usize) -> Self {
        Self::Number(count as u64)
    }

    pub fn site(site: &Site) -> [(&'static str, Self); 3] {
        let [line, column] = [site.line, site.column].map(|number| Self::Number(number.into()));
        [("file", Self::text(&site.file)), ("line", line), ("column", column)]
    }

    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// The outer two levels have a line for each member.
    fn print(&self, f: &mut Formatter, depth: usize) -> fmt::Result {
        let ([open, close], members): (_, Vec<_>) = match self {
            Self::Number(number) => return write!(f, "{number}"),
            Self::Truth(truth) => return write!(f, "{truth}"),
            Self::Text(text) => return quote(f, text),
            Self::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Self::Object(fields) => {
                (['{', '}'], fields.iter().map(|(key, value)| (Some(key), value)).collect())
            }
        };
        let is_tall = depth < 2 && !members.is_empty();
        f.write_char(open)?;
        for (number, (key, value)) in members.into_iter().enumerate() {
            f.write_str(if number == 0 {
                ""
            } else if is_tall {
                ","
            } else {
                ", "
            })?;
            if is_tall {
                write!(f, "\n{}", "  ".repeat(depth + 1))?;
            }
            key.map_or(Ok(()), |key| write!(f, "\"{key}\": "))?;
            value.print(f, depth + 1)?;
        }
        if is_tall {
            write!(f, "\n{}", "  ".repeat(depth))?;
        }
        f.write_char(close)
    }
}

fn quote(f: &mut Formatter, text: &str) -> fmt::Result {
    f.write_char('"')?;
    text.chars().try_for_each(|c| match c {
        '"' | '\\' => write!(f, "\\{c}"),
        _ if c.is_control() => write!(f, "\\u{:04x}", c as u32),
        _ => f.write_char(c),
    })?;
    f.write_char('"')
}

impl Display for Json {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.print(f, 0)
    }
}
