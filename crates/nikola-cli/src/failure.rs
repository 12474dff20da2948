//! How a command ends: its status, and what went wrong.

use nikola::{Error, ErrorKind};
use serde_json::{Value, json};
use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The exit code. `docs/command.md` and `--help` promise these numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Success = 0,
    Mismatch = 1,
    Usage = 2,
    BadInput = 3,
    ProgramFailed = 4,
    Unavailable = 5,
    Bug = 6,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["success", "mismatch", "usage", "bad_input", "program_failed", "unavailable", "bug"]
            [self as usize]
    }

    pub fn because(self, message: impl Display) -> Failure {
        Failure { status: self, message: message.to_string(), cause: None }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub status: Status,
    pub message: String,
    /// The library's error, which may have a place.
    pub cause: Option<Error>,
}

/// The library's advice names its own methods and types.
const IN_COMMAND_WORDS: [(&str, &str); 8] = [
    ("`with_card`", "`--card`"),
    ("`with_max_length`", "`--max-length`"),
    ("`with_max_width`", "`--max-width`"),
    ("`with_lanes`", "`--lanes`"),
    ("`Cpu`", "`cpu`"),
    ("`Cuda`", "`cuda`"),
    ("`Fpga`", "`fpga`"),
    ("`Interp`", "`interp`"),
];

impl Failure {
    /// A file that cannot be read or written, or does not hold what it should.
    pub fn of_file(path: &Path, why: impl Display) -> Self {
        Status::BadInput.because(format!("{}: {why}", path.display()))
    }

    /// An error in reading a program, or in checking what is given to it.
    pub fn of_input(error: Error) -> Self {
        let is_bug = error.kind() == ErrorKind::Internal;
        Self::of_library(if is_bug { Status::Bug } else { Status::BadInput }, error)
    }

    fn of_library(status: Status, mut error: Error) -> Self {
        // The library places what has no other place at its caller, which is this crate.
        let ours = file!().trim_end_matches("failure.rs");
        if error
            .site()
            .is_some_and(|site| site.file.starts_with(ours) && site.file.ends_with(".rs"))
        {
            error = Error::new(error.kind(), error.message());
        }
        let reword = |text: String, (method, flag): &(&str, &str)| text.replace(method, flag);
        let message = IN_COMMAND_WORDS.iter().fold(error.to_string(), reword);
        Self { status, message, cause: Some(error) }
    }

    pub fn is_of_kind(&self, kind: ErrorKind) -> bool {
        self.cause.as_ref().is_some_and(|error| error.kind() == kind)
    }

    #[must_use]
    pub fn with_advice(self, advice: impl Display) -> Self {
        Self { message: format!("{}; {advice}", self.message), ..self }
    }

    pub fn to_json(&self) -> Value {
        let mut json = json!({ "message": self.message });
        if let Some(site) = self.cause.as_ref().and_then(Error::site).filter(|site| site.line > 0) {
            (json["file"], json["line"], json["column"]) =
                (json!(site.file), json!(site.line), json!(site.column));
        }
        json
    }
}

/// An error in compiling or running a program.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Unavailable | ErrorKind::Limit => Status::Unavailable,
            ErrorKind::Program | ErrorKind::Malformed | ErrorKind::Io => Status::BadInput,
            ErrorKind::Internal => Status::Bug,
            _ => Status::ProgramFailed,
        };
        Self::of_library(status, error)
    }
}
