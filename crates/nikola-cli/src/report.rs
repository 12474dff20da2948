//! What a command has to say, as text for people and as JSON.

use crate::failure::{Failure, Result, Status};
use serde_json::{Map, Value};
use std::fmt::Display;
use std::io::{self, Write};

/// It changes when a field of the JSON goes or changes its meaning, not when one is added.
const JSON_VERSION: u32 = 1;

#[derive(Default)]
pub struct Report {
    text: String,
    fields: Map<String, Value>,
    /// These go to standard error, so that they do not mix with generated code.
    notes: Vec<String>,
    /// A command can fail and still have findings.
    failure: Option<Failure>,
}

/// `text`, with nothing that a terminal would take as a command.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() && c != '\n' && c != '\t' {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    shown
}

impl Report {
    /// Adds to the text.
    pub fn line(&mut self, line: impl Display) {
        self.text += line.to_string().trim_end();
        self.text.push('\n');
    }

    /// Adds to the JSON.
    pub fn field(&mut self, name: &str, value: impl Into<Value>) {
        self.fields.insert(name.into(), value.into());
    }

    pub fn note(&mut self, note: impl Display) {
        self.notes.push(note.to_string());
    }

    pub fn fail(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
    }

    fn status(&self) -> Status {
        self.failure.as_ref().map_or(Status::Success, |failure| failure.status)
    }

    pub fn print(mut self, as_json: bool) -> Status {
        let status = self.status();
        if as_json {
            self.field("version", JSON_VERSION);
            self.field("status", status.name());
            let notes = std::mem::take(&mut self.notes);
            self.field("notes", notes);
            if let Some(failure) = self.failure.take() {
                self.field("error", failure.to_json());
            }
            self.text = format!("{:#}\n", Value::Object(self.fields));
        }
        self.notes.iter().for_each(|note| complain("note", note));
        let printed = print(&if as_json { self.text } else { printable(&self.text) });
        let failure = self.failure.or(printed.clone().err());
        failure.iter().for_each(|failure| complain("error", &failure.message));
        if status == Status::Success && printed.is_err() { Status::BadInput } else { status }
    }
}

fn complain(kind: &str, message: &str) {
    _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// A reader that has gone, such as `head`, has had all that it wants.
fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            Err(Status::BadInput.because(format!("cannot write to standard output: {why}")))
        }
        _ => Ok(()),
    }
}
