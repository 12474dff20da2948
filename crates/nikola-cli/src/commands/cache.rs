//! `nikola cache`.

use crate::failure::{Failure, Result, Status};
use crate::report::Report;
use nikola_core::cache::{self, Survey};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Says where it is, and how much it holds
    Show,
    /// Removes the programs in it, and nothing else
    Clear,
}

#[derive(clap::Args)]
#[command(after_help = "NIKOLA_CACHE_DIR moves the cache, and NIKOLA_CACHE_BYTES limits it.

Examples:
  nikola cache
  nikola cache clear")]
pub struct Cache {
    #[arg(value_enum, default_value = "show")]
    action: Action,
}

fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

impl Cache {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        let none = || Status::Unavailable.because("there is no home folder; set NIKOLA_CACHE_DIR");
        let folder = cache::folder().ok_or_else(none)?;
        let survey = if self.action == Action::Clear { cache::clear } else { cache::survey };
        let Survey { entries, bytes, max_bytes, is_used } =
            survey(&folder).map_err(|why| Failure::of_file(&folder, why))?;
        let (held, place) =
            (format!("{entries} program(s), {}", size_in_words(bytes)), folder.display());
        report.line(match self.action {
            Action::Show => format!("{place}\n{held} of at most {}", size_in_words(max_bytes)),
            Action::Clear => format!("removed {held}, from {place}"),
        });
        if !is_used {
            report.note("nikola does not use this folder, since others own it or may write to it");
        }
        report.field("folder", place.to_string());
        report.field("entries", entries);
        report.field("bytes", bytes);
        report.field("max_bytes", max_bytes);
        report.field("is_used", is_used);
        Ok(())
    }
}
