//! A design's fault with all that its message needs, so that it can outlive its program.

use crate::design::{self, Limit};
use crate::json::Json;
use nikola_core::interface::Interface;
use nikola_core::ir::{Check, Failure, Site, SiteId, Sites};
use nikola_lang::Error;

const LIMITS: [(Limit, &str); 4] = [
    (Limit::Extent, "max_extent"),
    (Limit::Width, "max_width"),
    (Limit::Length, "max_length"),
    (Limit::Memory, "card_memory"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub cause: Cause,
    pub details: usize,
    pub site: Site,
    /// Whether it is a load that feeds a `select`, which its writer may have taken for a guard.
    pub is_unguarded: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Check(Check),
    Limit(Limit),
}

impl Cause {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Check(check) => check.name(),
            Self::Limit(limit) => {
                LIMITS.iter().find(|(known, _)| known == limit).expect("each limit has a name").1
            }
        }
    }

    /// What a check carries is left for the caller to set.
    pub fn named(name: &str) -> Option<Self> {
        let limit = LIMITS.iter().find(|(_, known)| *known == name);
        limit.map(|&(limit, _)| Self::Limit(limit)).or_else(|| Check::named(name).map(Self::Check))
    }

    pub fn takes(&self, details: usize) -> bool {
        match self {
            Self::Check(check) => check.takes(details),
            Self::Limit(_) => details == 2,
        }
    }
}

impl Fault {
    pub fn of(fault: &design::Fault, interface: &Interface) -> Self {
        let (cause, site) = match fault.cause {
            design::Cause::Check(number) => {
                let (check, site) = interface.checks[number].clone();
                (Cause::Check(check), site)
            }
            design::Cause::Limit(limit, site) => (Cause::Limit(limit), site),
        };
        Self {
            is_unguarded: matches!(cause, Cause::Check(Check::Index { .. }))
                && interface.sites.unguarded.contains(&site),
            cause,
            details: fault.details,
            site: interface.sites.get(site).clone(),
        }
    }

    /// `details` may run on past its own.
    pub fn error(&self, details: &[i64]) -> Error {
        let check = match &self.cause {
            Cause::Check(check) => check.clone(),
            Cause::Limit(limit) => {
                return limit.error(details[0], details[1]).at(self.site.clone());
            }
        };
        let site = SiteId(0);
        let sites = Sites {
            places: vec![self.site.clone()],
            unguarded: self.is_unguarded.then_some(site).into_iter().collect(),
        };
        sites.error(&Failure { check, site, details: details[..self.details].into() })
    }

    pub fn to_json(&self, number: usize) -> Json {
        let mut fields = vec![
            ("number", Json::count(number)),
            ("cause", Json::text(self.cause.name())),
            ("details", Json::count(self.details)),
        ];
        fields.extend(Json::site(&self.site));
        fields.extend(match &self.cause {
            Cause::Check(Check::Assert(message)) => Some(("message", Json::text(message))),
            &Cause::Check(Check::Index { axis: Some(axis) }) => {
                Some(("axis", Json::Number(axis.into())))
            }
            &Cause::Check(Check::Broadcast { rank }) => Some(("rank", Json::Number(rank.into()))),
            _ => None,
        });
        fields.extend(self.is_unguarded.then_some(("is_unguarded", Json::Truth(true))));
        Json::Object(fields)
    }
}
