//! The files that `nikola map` reads, and the one that it writes.

use crate::failure::{Failure, Result};
use crate::report::Report;
use crate::saving::{Saving, followed};
use nikola_stream::{Mapping, Outline};
use std::path::{Path, PathBuf};

#[derive(Default, clap::Args)]
pub struct PlatformArg {
    /// The platform, if it is in a file of its own that the mapping does not name
    #[arg(long, value_name = "FILE")]
    pub platform: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Output {
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Lets the output replace a file that was read
    #[arg(long, help_heading = "Output")]
    overwrite_inputs: bool,
}

/// The files that have been read.
#[derive(Default)]
pub struct Files(Vec<PathBuf>);

impl Files {
    pub fn noted<'a>(&mut self, path: &'a Path) -> &'a Path {
        self.0.push(path.into());
        path
    }

    pub fn graph(&mut self, path: &Path) -> Result<Outline> {
        Outline::open(self.noted(path)).map_err(Failure::of_input)
    }

    pub fn mapping(
        &mut self,
        path: &Path,
        PlatformArg { platform }: &PlatformArg,
    ) -> Result<Mapping> {
        let mapping = Mapping::open(path)
            .and_then(|mapping| platform.iter().try_fold(mapping, Mapping::with_platform));
        let mapping = mapping.map_err(Failure::of_input)?;
        self.0.extend_from_slice(mapping.files());
        Ok(mapping)
    }
}

impl Output {
    fn saving(&self, read: &Files) -> Saving {
        Saving::protecting(if self.overwrite_inputs { &[] } else { &read.0 })
    }

    /// Refuses, before any long work, a file that could not be written.
    pub fn check(&self, read: &Files) -> Result<()> {
        self.output.iter().try_for_each(|path| self.saving(read).check(&followed(path)))
    }

    /// Writes the file if one was named, and says whether it did.
    pub fn save(&self, read: &Files, bytes: &[u8], report: &mut Report) -> Result<bool> {
        let Some(path) = &self.output else { return Ok(false) };
        let mut saving = self.saving(read);
        saving.stage(&followed(path), |file| file.write_all(bytes))?;
        saving.finish()?;
        report.line(format!("wrote {}", path.display()));
        report.field("file", path.display().to_string());
        Ok(true)
    }

    /// Writes `bytes` to the file, or else prints `text`.
    pub fn deliver(
        &self,
        read: &Files,
        text: &str,
        bytes: &[u8],
        report: &mut Report,
    ) -> Result<()> {
        if !self.save(read, bytes, report)? {
            report.line(text.replace("\r\n", "\n").replace('\r', "\n"));
            report.field("text", text);
        }
        Ok(())
    }
}
