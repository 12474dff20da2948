//! From a failure's numbers to the user's line.

use super::{Check, Set, Site, SiteId, Wording};
use nikola_lang::Error;

/// A function's table of sites. Site 0 is the function as a whole.
#[derive(Debug, Default)]
pub struct Sites {
    pub places: Vec<Site>,
    /// The loads that feed a `select`, `&` or `|`, which their writer may have taken for a guard.
    pub unguarded: Set<SiteId>,
}
nikola_lang::packed!(struct Sites { places, unguarded });

/// A check that failed while a program ran.
#[derive(Clone, Debug)]
pub struct Failure {
    pub check: Check,
    pub site: SiteId,
    pub details: Vec<i64>,
}

impl Sites {
    pub fn get(&self, site: SiteId) -> &Site {
        &self.places[site.index()]
    }

    pub fn wording(&self, check: &Check, site: SiteId) -> Wording {
        let mut wording = check.wording();
        if matches!(check, Check::Index { .. }) && self.unguarded.contains(&site) {
            wording.tail +=
                "; `select`, `&` and `|` evaluate both operands: guard a load with `cond`";
        }
        wording
    }

    pub fn error(&self, Failure { check, site, details }: &Failure) -> Error {
        self.wording(check, *site).error(details).at(self.get(*site).clone())
    }
}
