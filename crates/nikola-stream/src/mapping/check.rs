//! Checks a mapping against its platform, and finds what limits it.

use super::layout::Layout;
use super::load::{Basis, Load};
use super::report::{Report, Resource, Usage};
use super::traffic::traffic;
use super::words::quoted;
use super::{Mapping, tally};
use crate::outline::Outline;
use nikola_lang::Result;

impl Mapping {
    /// Adds up memory, MIPS, queues, threads and bandwidth for each node and link, and names the
    /// bottleneck. An exceeded budget is in the report; a file that does not fit the graph is an error.
    pub fn check(&self, outline: &Outline) -> Result<Report> {
        let platform = self.platform()?;
        let layout = Layout::new(self, &platform, outline)?;
        let mut usages = tally::tally(&layout);
        let loads = loads(&layout);
        let exceeded = usages.iter().filter(|usage| usage.is_exceeded());
        let bottleneck = highest(exceeded.filter_map(|usage| Some((usage.share()?, usage))))
            .or_else(|| highest(loads.iter().map(|(share, usage)| (*share, usage))))
            .expect("some node has a filter")
            .clone();
        let shares = loads.into_iter().map(|(_, usage)| usage);
        usages.extend(
            shares.filter(|usage| matches!(usage.resource, Resource::Time | Resource::Work)),
        );
        // Each place's rows stay together, in the order of their first.
        let mut firsts = std::collections::HashMap::new();
        for (index, usage) in usages.iter().enumerate() {
            firsts.entry(usage.place.clone()).or_insert(index);
        }
        usages.sort_by_key(|usage| firsts[&usage.place]);
        Ok(Report { usages, bottleneck, notes: notes(&layout) })
    }
}

/// The first of the usages with the highest share.
fn highest<'a>(shares: impl Iterator<Item = (f64, &'a Usage)>) -> Option<&'a Usage> {
    shares.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, usage)| usage)
}

/// What limits the stream's rate, each with how busy it is.
fn loads(layout: &Layout) -> Vec<(f64, Usage)> {
    let (load, actors) = (Load::of(layout), layout.outline.actors());
    let seconds = load.seconds(layout);
    let whole = match load.basis {
        Basis::Measured(seconds) => seconds,
        Basis::Declared => 1.0,
        Basis::Estimated => seconds.iter().sum(),
    };
    let mut loads = Vec::new();
    for (node, residents) in
        layout.residents().into_iter().enumerate().filter(|(_, it)| !it.is_empty())
    {
        let (host, busy) =
            (&layout.platform.nodes[node], seconds[node] / whole.max(f64::MIN_POSITIVE));
        let mips = residents.iter().map(|&actor| load.work[actor]).sum();
        let (resource, needed, budget, share) = match load.basis {
            Basis::Measured(_) => (Resource::Time, busy, None, busy),
            Basis::Declared => (Resource::Mips, mips, host.means.mips.clone(), mips / host.speed()),
            Basis::Estimated => (Resource::Work, busy, None, busy),
        };
        let names = residents.iter().map(|&actor| actors[actor].name.clone()).collect();
        loads.push((
            share,
            Usage::new(&format!("node {}", quoted(&host.node.id)), resource, needed, budget, names),
        ));
    }
    // An estimate has no rate, so it can't be held against a bandwidth.
    if load.basis != Basis::Estimated {
        let carried: Vec<_> = load.bytes.iter().map(|bytes| bytes / whole).collect();
        let sums = traffic(layout, &carried)
            .into_iter()
            .filter(|usage| usage.resource == Resource::Bandwidth);
        loads.extend(sums.filter_map(|usage| {
            let share = usage.share()?;
            let measured = || Usage::new(&usage.place, Resource::Time, share, None, Vec::new());
            Some((share, if load.basis == Basis::Declared { usage } else { measured() }))
        }));
    }
    loads
}

fn notes(layout: &Layout) -> Vec<String> {
    let (actors, mut notes) = (layout.outline.actors(), Vec::new());
    for (index, actor) in actors.iter().enumerate() {
        let host = layout.host(index);
        if layout.needs(index).simd == Some(true) && host.means.simd == Some(false) {
            let (name, id) = (quoted(&actor.name), quoted(&host.node.id));
            notes.push(format!("{name} would profit from SIMD, which node {id} lacks"));
        }
    }
    for edge in layout.outline.edges().iter().filter(|edge| layout.is_queue(edge)) {
        let (Some(from), Some(to)) = (edge.from, edge.to) else { continue };
        let between =
            format!("between {} and {}", quoted(&actors[from].name), quoted(&actors[to].name));
        let [writer, reader] = [from, to].map(|actor| layout.host(actor));
        if writer.node.id == reader.node.id {
            notes.push(format!(
                "there is a loop-back queue {between}, as their split-join is spread over nodes"
            ));
        } else if writer.means.big_endian.unwrap_or(false)
            != reader.means.big_endian.unwrap_or(false)
        {
            notes.push(format!("the byte order changes {between}"));
        }
    }
    let mut programs = vec![0; layout.platform.nodes.len()];
    for group in layout.placement.groups() {
        programs[group.node] +=
            usize::from(actors[group.actors.clone()].iter().any(|actor| actor.filter().is_some()));
    }
    for (host, programs) in
        layout.platform.nodes.iter().zip(programs).filter(|&(_, programs)| programs > 1)
    {
        notes.push(format!(
            "node {} runs {programs} programs in turn, which can't merge",
            quoted(&host.node.id)
        ));
    }
    notes
}
