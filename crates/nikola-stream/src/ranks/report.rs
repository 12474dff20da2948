//! What one rank tells the others in a round. Both ends are the same program.

use nikola_lang::trace::Site;
use nikola_lang::{Error, ErrorKind};

pub(super) enum Report {
    Numbers(Vec<u64>),
    Failed(Error),
    /// The rank has exited.
    Gone,
}

impl Report {
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Numbers(numbers) => {
                [0].into_iter().chain(numbers.iter().flat_map(|n| n.to_le_bytes())).collect()
            }
            Self::Failed(error) => {
                let kind = error.kind() as usize;
                let (file, line, column) =
                    error.site().map_or(("", 0, 0), |it| (&it.file, it.line, it.column));
                format!("\x01{kind}\0{file}\0{line}\0{column}\0{}", error.message()).into_bytes()
            }
            Self::Gone => vec![2],
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        match bytes {
            [0, words @ ..] => Self::Numbers(
                words.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect(),
            ),
            [1, text @ ..] => {
                error(&String::from_utf8_lossy(text)).map_or(Self::Gone, Self::Failed)
            }
            _ => Self::Gone,
        }
    }
}

fn error(text: &str) -> Option<Error> {
    let [kind, file, line, column, message] =
        text.splitn(5, '\0').collect::<Vec<_>>().try_into().ok()?;
    let error = Error::new(*ErrorKind::ALL.get(kind.parse::<usize>().ok()?)?, message);
    let site = Site {
        file: file.to_owned().into(),
        line: line.parse().ok()?,
        column: column.parse().ok()?,
    };
    Some(if file.is_empty() { error } else { error.at(site) })
}
