//! Finds the filter that a failure in a merged function belongs to.
//!
//! Two filters may come from one line, so each site's file gets its actor's place in the group as a
//! prefix. That keeps users' names out of generated code, and equal groups equal in the cache.

use super::Unit;
use crate::failure::blame;
use crate::work::Work;
use nikola_lang::Error;
use nikola_lang::trace::Site;

pub(crate) struct Sites {
    unit: Unit,
}

impl Sites {
    pub(super) fn new(unit: &Unit) -> Self {
        Self { unit: unit.clone() }
    }

    /// The site of what belongs to no one actor.
    pub(super) fn of_group(&self) -> Site {
        Site { file: "stream".into(), line: 0, column: 0 }
    }

    /// The site of the code round an actor's own.
    pub(super) fn of_actor(&self, actor: usize) -> Site {
        match &self.unit.network.works[actor] {
            Some(work) => self.within(actor, &work.site),
            None => self.within(actor, &self.of_group()),
        }
    }

    /// What a site of a filter's trace becomes.
    pub(super) fn within(&self, actor: usize, site: &Site) -> Site {
        let site = self.unit.network.works[actor].as_ref().map_or(site, |it| users_site(it, site));
        Site { file: format!("#{} {}", actor - self.unit.actors.start, site.file).into(), ..*site }
    }

    /// An error of the merged function, with its filter's name and the user's own line.
    pub fn blame(&self, error: &Error) -> Error {
        let plain = Error::new(error.kind(), error.message());
        let owner = error.site().and_then(|site| {
            let (number, file) = site.file.strip_prefix('#')?.split_once(' ')?;
            let actor = self.unit.actors.start + number.parse::<usize>().ok()?;
            Some((actor, Site { file: file.to_owned().into(), ..*site }))
        });
        let Some((actor, site)) = owner else { return blame(&self.unit.describe(), &plain) };
        let placed = if site.line == 0 { plain } else { plain.at(site) };
        blame(&self.unit.network.describe(actor..actor + 1), &placed)
    }
}

/// The filter's own line in place of one of this crate's, which tells users nothing.
pub(crate) fn users_site<'s>(work: &'s Work, site: &'s Site) -> &'s Site {
    let ours = file!().trim_end_matches("merge/sites.rs");
    if site.file.strip_prefix(ours) == Some("filter.rs") { &work.site } else { site }
}
