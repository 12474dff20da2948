//! Matching the arrays of a command line to a program's inputs or outputs.

use crate::arrays::{Source, literal};
use crate::failure::{Failure, Result, Status};
use crate::names::{file_stems, listed, quoted};
use crate::program::Slot;
use nikola::AnyArray;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Given<'a> {
    slots: &'a [Slot],
    /// "input" or "output".
    role: &'static str,
    /// For each slot, what was given for it.
    pub arrays: Vec<Option<AnyArray>>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

/// The slot that `NAME=VALUE` names, and the value. A name may itself hold `=`.
pub fn split_name<'t>(slots: &[Slot], text: &'t OsStr) -> Option<(usize, &'t OsStr)> {
    let split = |(number, slot): (usize, &Slot)| {
        let value = text.as_bytes().strip_prefix(slot.name.as_bytes())?.strip_prefix(b"=")?;
        Some((number, OsStr::from_bytes(value)))
    };
    slots.iter().enumerate().filter_map(split).min_by_key(|(_, value)| value.len())
}

pub fn names(slots: &[Slot]) -> Vec<&str> {
    slots.iter().map(|slot| &*slot.name).collect()
}

pub fn unknown_name(slots: &[Slot], role: &str, text: &OsStr) -> Failure {
    let text = text.to_string_lossy();
    Status::Usage.because(match text.split_once('=') {
        Some((name, _)) => {
            format!("there is no {role} {}; there are {}", quoted(name), listed(names(slots)))
        }
        None => format!("{} needs the name of an {role} and `=` before it", quoted(&text)),
    })
}

fn as_literal(text: &OsStr) -> Option<&str> {
    text.to_str().filter(|text| literal::is_literal(text))
}

/// What goes to the first slot that nothing names.
enum Nameless<'t> {
    Literal(&'t str),
    File(Source),
}

impl<'a> Given<'a> {
    pub fn read(slots: &'a [Slot], role: &'static str, words: &[OsString]) -> Result<Self> {
        let arrays = slots.iter().map(|_| None).collect();
        let (mut given, mut nameless) = (Self { slots, role, arrays, files: vec![] }, Vec::new());
        for word in words {
            if let Some((slot, value)) = split_name(slots, word) {
                given.take_named(slot, value)?;
            } else if let Some(text) = as_literal(word) {
                nameless.push((word, Nameless::Literal(text)));
            } else if word.as_bytes().contains(&b'=') && !Path::new(word).exists() {
                return Err(unknown_name(slots, role, word));
            } else {
                let mut source = Source::open(word.as_ref())?;
                if !source.has_names() || !given.take_by_names(&mut source)? {
                    nameless.push((word, Nameless::File(source)));
                }
            }
        }
        nameless.into_iter().try_for_each(|(word, value)| given.take_in_order(word, value))?;
        Ok(given)
    }

    fn take_named(&mut self, slot: usize, value: &OsStr) -> Result<()> {
        if let Some(text) = as_literal(value) {
            return self.take_literal(slot, text);
        }
        let mut source = Source::open(value.as_ref())?;
        let member = self.members(&source)[slot].or((source.names.len() <= 1).then_some(0));
        match member.filter(|_| !source.has_names() || !source.names.is_empty()) {
            Some(member) => self.take(slot, &mut source, member),
            None => Err(self.lacks(value, &source, &quoted(&self.slots[slot].name))),
        }
    }

    /// Which of the source's arrays has each slot's name, or the one that nikola would save it by.
    fn members(&self, source: &Source) -> Vec<Option<usize>> {
        let find = |name: &str| source.names.iter().rposition(|member| member == name);
        let names = names(self.slots);
        let stems = file_stems(&names);
        names.iter().zip(&stems).map(|(name, stem)| find(name).or_else(|| find(stem))).collect()
    }

    /// Says whether any name was known. The other arrays are not read.
    fn take_by_names(&mut self, source: &mut Source) -> Result<bool> {
        let members = self.members(source);
        for (slot, member) in members.iter().enumerate() {
            member.map(|member| self.take(slot, source, member)).transpose()?;
        }
        Ok(members.iter().any(Option::is_some))
    }

    fn take_in_order(&mut self, word: &OsStr, value: Nameless) -> Result<()> {
        let mut source = match value {
            Nameless::Literal(text) => return self.take_literal(self.next_slot(word)?, text),
            Nameless::File(source) => source,
        };
        // `numpy.savez` gives these names to the arrays that it is given with none.
        let numbered = |n| source.names.iter().rposition(|name| *name == format!("arr_{n}"));
        let members =
            if source.has_names() { (0..).map_while(numbered).collect() } else { vec![0] };
        if members.is_empty() {
            let wanted = format!("for any {} ({})", self.role, listed(names(self.slots)));
            return Err(self.lacks(word, &source, &wanted));
        }
        members.into_iter().try_for_each(|at| self.take(self.next_slot(word)?, &mut source, at))
    }

    fn lacks(&self, path: &OsStr, source: &Source, wanted: &str) -> Failure {
        let held = listed(source.names.iter().map(String::as_str));
        Failure::of_file(path.as_ref(), format!("it has no array {wanted}; it has {held}"))
    }

    fn next_slot(&self, word: &OsStr) -> Result<usize> {
        self.arrays.iter().position(Option::is_none).ok_or_else(|| {
            let (word, all) = (quoted(&word.to_string_lossy()), listed(names(self.slots)));
            Status::Usage.because(format!("{word} is one {} too many: there are {all}", self.role))
        })
    }

    fn vacancy(&mut self, slot: usize) -> Result<&mut Option<AnyArray>> {
        let name = quoted(&self.slots[slot].name);
        let twice = Status::Usage.because(format!("the {} {name} is given twice", self.role));
        Some(&mut self.arrays[slot]).filter(|array| array.is_none()).ok_or(twice)
    }

    fn take(&mut self, number: usize, source: &mut Source, member: usize) -> Result<()> {
        let (slot, role) = (&self.slots[number], self.role);
        let check = |ty, shape: &[usize]| slot.check(role, ty, shape);
        let vacancy = self.vacancy(number)?;
        *vacancy = Some(source.read(member, &check)?);
        self.files.push(source.file_of(member));
        Ok(())
    }

    fn take_literal(&mut self, number: usize, text: &str) -> Result<()> {
        let (slot, role) = (&self.slots[number], self.role);
        let refuse = |why| Status::BadInput.because(format!("{}: {why}", quoted(&slot.name)));
        let array = literal::parse(text, slot.ty).map_err(refuse)?;
        let checked = slot.check(role, array.ty().scalar, array.shape());
        checked.map_err(|why| Status::BadInput.because(why))?;
        *self.vacancy(number)? = Some(array);
        Ok(())
    }
}
