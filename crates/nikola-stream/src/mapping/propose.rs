//! Proposes a mapping: the file that holds what `search` finds.

use super::entry::NEEDS;
use super::layout::Layout;
use super::skeleton::{self, Attributes};
use super::xml::{Place, Source, Writer};
use super::{MAX_BYTES, Mapping, Placement, names, search};
use crate::outline::Outline;
use nikola_lang::Result;

impl Mapping {
    /// A platform with no filters yet: a node pinned to each of `cores` cores.
    pub fn for_cores(cores: usize) -> Result<Self> {
        let mut writer = Writer::default();
        // One more than a platform may have is enough to be refused.
        for core in 0..cores.min(super::platform::MAX_ELEMENTS + 1) {
            writer.empty(
                "node",
                &[("id", core.to_string()), ("type", "cpu".into()), ("peid", core.to_string())],
            );
        }
        Self::parse(&writer.finish())
    }

    /// A mapping of `outline` to this one's platform, within its budgets, in which the busiest node
    /// or link has as little to do as a bounded search can find. Queues count as work.
    ///
    /// It goes by the outline's [measurement](Outline::with_measurement), or else by declared `mips`
    /// if every filter has them, or else by estimates. It chooses among CPU threads: a filter that
    /// this mapping puts on anything else stays there. What filters declare is kept.
    pub fn propose(&self, outline: &Outline) -> Result<Self> {
        let platform = self.platform()?;
        let entries = names::match_entries(&self.items, outline)?;
        let threads: Vec<_> =
            (0..platform.nodes.len()).filter(|&node| platform.nodes[node].is_cpu()).collect();
        let Some(&first) = threads.first() else {
            return Err(Place::new(&self.source, 0)
                .error("the platform has no CPU node to propose a mapping for"));
        };
        let mut homes = vec![first; entries.len()];
        for (home, entry) in homes.iter_mut().zip(&entries) {
            let Some(id) = entry.and_then(|entry| entry.node.as_ref()) else { continue };
            *home = platform.find(id)?;
        }
        let nodes = platform.nodes.iter().map(|host| host.node.clone()).collect();
        let strict = entries.iter().flatten().map(|entry| entry.strict).min() == Some(true);
        let mut layout = Layout {
            strict,
            outline,
            platform: &platform,
            entries,
            placement: Placement::new(outline, nodes, homes),
        };
        search::improve(&mut layout, &threads);

        let mut writer = Writer::default();
        writer.open(
            "mapping",
            &[("version", "1".into()), ("merge", "strict".into())][..1 + usize::from(strict)],
        );
        self.declarations.elements().for_each(|element| writer.copy(element));
        skeleton::application(&mut writer, outline, &|actor| attributes(&layout, actor));
        writer.close();
        let proposal =
            Self::read(Source::new("<proposal>", &writer.finish(), MAX_BYTES)?, Vec::new())?;
        // The fault is worded for the user's files, and not for one that they have never seen.
        match layout.fault(&self.source) {
            Some(fault) => {
                let message =
                    format!("no mapping was found that fits; in the nearest, {}", fault.message());
                let error = nikola_lang::Error::new(fault.kind(), message);
                Err(fault.site().into_iter().fold(error, |error, site| error.at(site.clone())))
            }
            None => Ok(proposal),
        }
    }
}

/// An actor's new node, and what its entry said that it needs.
fn attributes<'a>(layout: &Layout<'a>, actor: usize) -> Attributes<'a> {
    let given = layout.entries[actor].into_iter().flat_map(|entry| &entry.element.attributes);
    let needs =
        given.filter(|it| NEEDS.contains(&&*it.name)).map(|it| (&*it.name, it.value.clone()));
    [("node", layout.host(actor).node.id.clone())].into_iter().chain(needs).collect()
}
