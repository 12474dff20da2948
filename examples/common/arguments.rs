//! A command line of files, numeric options and a target.

use super::Result;
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

const TARGETS: [&str; 3] = ["cpu", "cuda", "interp"];

/// The words that have not been taken yet. Take the options, then the files, and then `finish`.
pub struct Arguments {
    words: Vec<OsString>,
    usage: &'static str,
}

impl Arguments {
    /// Reads the command line. For `--help`, it prints `usage` and exits.
    pub fn new(usage: &'static str) -> Self {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        if words.iter().any(|word| word == "--help" || word == "-h") {
            println!("{usage}");
            std::process::exit(0);
        }
        Self { words, usage }
    }

    /// Takes `name VALUE` or `name=VALUE`.
    pub fn number<T>(&mut self, name: &str, default: T, range: RangeInclusive<T>) -> Result<T>
    where
        T: FromStr + PartialOrd + Display,
    {
        let Some(text) = self.only_value(name)? else { return Ok(default) };
        let kind = if "0.5".parse::<T>().is_ok() { "number" } else { "whole number" };
        let wanted = format!("{name} needs a {kind} from {} to {}", range.start(), range.end());
        match text.parse() {
            Ok(number) if range.contains(&number) => Ok(number),
            _ if text.is_empty() => Err(wanted)?,
            _ => Err(format!("{wanted}, not `{text}`"))?,
        }
    }

    /// Takes `--target NAME`, and gives a name for `AnyTarget::named`. The default is `cpu`.
    pub fn target(&mut self) -> Result<&'static str> {
        let Some(text) = self.only_value("--target")? else { return Ok("cpu") };
        let wanted = "--target needs cpu, cuda or interp";
        match TARGETS.into_iter().find(|name| name.eq_ignore_ascii_case(&text)) {
            Some(name) => Ok(name),
            None if text.is_empty() => Err(wanted)?,
            None => Err(format!("{wanted}, not `{text}`"))?,
        }
    }

    /// Takes `name FILE` or `name=FILE`.
    pub fn path(&mut self, name: &str) -> Result<Option<PathBuf>> {
        match self.only_value(name)? {
            Some(text) if text.is_empty() => Err(format!("{name} needs a file"))?,
            text => Ok(text.map(PathBuf::from)),
        }
    }

    fn only_value(&mut self, name: &str) -> Result<Option<String>> {
        let text = self.value(name);
        if self.value(name).is_some() { Err(format!("{name} is given twice"))? } else { Ok(text) }
    }

    fn value(&mut self, name: &str) -> Option<String> {
        let is_named = |word: &OsString| word.to_string_lossy().split('=').next() == Some(name);
        let at = self.words.iter().position(is_named)?;
        Some(match self.words.remove(at).to_string_lossy().split_once('=') {
            Some((_, value)) => value.into(),
            None if at < self.words.len() => self.words.remove(at).to_string_lossy().into(),
            None => String::new(),
        })
    }

    /// Takes the next word, unless it is an option.
    pub fn file(&mut self) -> Option<PathBuf> {
        let is_option = self.words.first()?.as_encoded_bytes().starts_with(b"-");
        (!is_option).then(|| self.words.remove(0).into())
    }

    /// Fails if any word is left.
    pub fn finish(self) -> Result<()> {
        let Some(word) = self.words.first() else { return Ok(()) };
        Err(format!("unexpected argument `{}`\n{}", word.display(), self.usage))?
    }
}
