//! What a check finds.

use super::means::Budget;
use super::units::{rounded, show_bandwidth, show_size};
use super::words::listed;
use super::xml::Place;
use nikola_lang::Error;
use std::fmt;

/// What a mapping needs of its platform, and what limits it. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Each sum that was taken.
    pub usages: Vec<Usage>,
    /// The budget that is most exceeded, or else the node or link that limits the stream's rate.
    pub bottleneck: Usage,
    /// What may cost speed, but stops nothing.
    pub notes: Vec<String>,
}

/// How much of one resource is needed in one place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Usage {
    /// A node, processing element, link, or a rank's memory or channels, in words.
    pub place: String,
    /// What is needed.
    pub resource: Resource,
    /// How much, in the resource's unit.
    pub needed: f64,
    /// The budget, if the platform gives one.
    pub available: Option<f64>,
    /// The filters, splits and joins that need it, if it is theirs and not an edge's.
    pub filters: Vec<String>,
    given_at: Option<Place>,
}

/// Something that a platform has only so much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resource {
    /// Bytes for filters.
    Memory,
    /// Millions of instructions a second.
    Mips,
    /// Bytes for queues.
    QueueMemory,
    /// Queues that are read.
    QueuesIn,
    /// Queues that are written.
    QueuesOut,
    /// Queues read and queues written, where some may go either way.
    Queues,
    /// Hardware threads.
    Threads,
    /// Bytes a second.
    Bandwidth,
    /// DMA channels.
    Channels,
    /// The share of a measured run's time, 1 being all of it. It has no budget.
    Time,
    /// The share of the graph's estimated work, 1 being all of it. It has no budget.
    Work,
}

impl Resource {
    fn show(self, amount: f64) -> String {
        match self {
            Self::Memory | Self::QueueMemory => show_size(amount),
            Self::Bandwidth => show_bandwidth(amount),
            Self::Time | Self::Work => format!("{:.0}%", amount.abs() * 100.0),
            _ => rounded(amount),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Memory => "memory",
            Self::Mips => "MIPS",
            Self::QueueMemory => "queue memory",
            Self::QueuesIn => "queues in",
            Self::QueuesOut => "queues out",
            Self::Queues => "queues",
            Self::Threads => "threads",
            Self::Bandwidth => "bandwidth",
            Self::Channels => "channels",
            Self::Time => "measured time",
            Self::Work => "estimated work",
        })
    }
}

impl Usage {
    pub(super) fn new(
        place: &str,
        resource: Resource,
        needed: f64,
        budget: Budget,
        filters: Vec<String>,
    ) -> Self {
        let (available, given_at) = budget.map(|budget| (budget.value, budget.place)).unzip();
        Self { place: place.into(), resource, needed: needed.abs(), available, filters, given_at }
    }

    /// Whether more is needed than the budget has.
    pub fn is_exceeded(&self) -> bool {
        // Decimal figures that add up to the budget exactly may do so only nearly in binary.
        self.available.is_some_and(|available| self.needed > available * (1.0 + 1e-13))
    }

    /// The share of the budget that is needed.
    pub(super) fn share(&self) -> Option<f64> {
        self.available.map(|available| self.needed / available.max(1e-9))
    }

    /// The error for an exceeded budget, at the place that gives it.
    #[doc(hidden)]
    pub fn error(&self) -> Option<Error> {
        let place = self.given_at.as_ref().filter(|_| self.is_exceeded())?;
        Some(place.past_limit(self.to_string()))
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { place, resource, needed, .. } = self;
        let shown = resource.show(*needed);
        match self.available {
            Some(available) if self.is_exceeded() => {
                let (shown, has) = match resource.show(available) {
                    has if has == shown => (needed.to_string(), available.to_string()),
                    has => (shown, has),
                };
                write!(
                    f,
                    "{place} is over its budget of {resource}: it needs {shown} and has {has}"
                )?;
            }
            Some(available) => {
                write!(f, "{place}, {resource}: {shown} of {}", resource.show(available))?
            }
            None => write!(f, "{place}, {resource}: {shown}")?,
        }
        if !self.filters.is_empty() {
            write!(f, " (for {})", listed(self.filters.iter().map(String::as_str)))?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.usages.iter().map(|usage| usage.place.chars().count()).max().unwrap_or(0);
        writeln!(f, "{:width$}  {:14}  {:>12}  {:>12}", "", "", "needs", "has")?;
        for usage in &self.usages {
            let Usage { place, resource, needed, available, .. } = usage;
            let has = available.map_or(String::new(), |available| resource.show(available));
            let verdict = if usage.is_exceeded() { "exceeded" } else { "" };
            let row = format!(
                "{place:width$}  {resource:14}  {:>12}  {has:>12}  {verdict}",
                resource.show(*needed)
            );
            writeln!(f, "{}", row.trim_end())?;
        }
        for note in &self.notes {
            writeln!(f, "note: {note}")?;
        }
        write!(f, "bottleneck: {}", self.bottleneck)
    }
}
