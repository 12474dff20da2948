//! A failure's message as data, which both Rust and exported C fill in.

use crate::{Error, ErrorKind};

/// In its texts, `{0}` to `{9}` stand for a detail, `{l}` and `{r}` for the shapes that the details
/// make to the left and right of `split`, and `{p}` for the product of the first two.
#[derive(Clone, Debug)]
pub struct Wording {
    pub kind: ErrorKind,
    pub text: String,
    /// What is said in place of `text` in one case.
    pub special: Option<(Case, &'static str)>,
    /// `None` stands for the middle.
    pub split: Option<usize>,
    /// It follows as it is, so it may be the user's.
    pub tail: String,
}

/// Something that may be true of a failure's details.
#[derive(Clone, Copy, Debug)]
pub enum Case {
    /// The detail with this number is greater than the next.
    Falls(usize),
    /// One is negative.
    Negative,
}

impl Case {
    fn holds(self, details: &[i64]) -> bool {
        match self {
            Self::Falls(number) => details[number] > details[number + 1],
            Self::Negative => details.iter().any(|&detail| detail < 0),
        }
    }
}

impl Wording {
    pub fn error(&self, details: &[i64]) -> Error {
        let special = self.special.filter(|(case, _)| case.holds(details));
        let mut rest = special.map_or(&*self.text, |(_, text)| text);
        let (left, right) = details.split_at(self.split.unwrap_or(details.len() / 2));
        let mut message = String::new();
        while let Some((plain, hole)) = rest.split_once('{') {
            message += plain;
            message += &match hole.as_bytes()[0] {
                b'l' => format!("{left:?}"),
                b'r' => format!("{right:?}"),
                b'p' => (i128::from(details[0]) * i128::from(details[1])).to_string(),
                digit => details[usize::from(digit - b'0')].to_string(),
            };
            rest = &hole["0}".len()..];
        }
        Error::new(self.kind, message + rest + &self.tail)
    }
}
