//! The queues of a layout: how large each is, and how much passes through it.

use super::layout::Layout;
use super::xml::Given;
use crate::outline::{Edge, Outline};

/// A budget is no reason to make a queue of more bytes than this.
const LARGEST_SHARE: f64 = (16 << 20) as f64;

/// The edges that are queues, for each node: those that it reads, and those that it writes. A
/// loop-back queue is in both.
pub fn by_node(layout: &Layout) -> Vec<[Vec<usize>; 2]> {
    let mut queues = vec![[Vec::new(), Vec::new()]; layout.platform.nodes.len()];
    for (index, edge) in
        layout.outline.edges().iter().enumerate().filter(|(_, edge)| layout.is_queue(edge))
    {
        let [from, to] = layout.ends(edge);
        to.into_iter().for_each(|node| queues[node][0].push(index));
        from.into_iter().for_each(|node| queues[node][1].push(index));
    }
    queues
}

/// The sizes of a layout's queues, in bytes, for each edge.
pub struct Backlogs<'a> {
    /// What its reader asks for.
    pub asked: Vec<Option<f64>>,
    /// The own backlog of the `<queue>` that it gets from its reader's node, and from its writer's.
    pub listed: Vec<[Option<&'a Given<f64>>; 2]>,
}

impl<'a> Backlogs<'a> {
    pub fn new(layout: &Layout<'a>, queues: &[[Vec<usize>; 2]]) -> Self {
        let edges = layout.outline.edges();
        let ask = |edge: &Edge| layout.needs(edge.to.filter(|_| layout.has_backlog(edge))?).backlog;
        let asked: Vec<_> = edges.iter().map(ask).collect();
        let mut listed = vec![[None; 2]; edges.len()];
        for (host, ways) in layout.platform.nodes.iter().zip(queues) {
            let [ins, outs, either] = &*host.means.queues;
            let mut either = either.iter();
            for (way, (own, used)) in [ins, outs].into_iter().zip(ways).enumerate() {
                // Queues that are counted but not listed have no backlog of their own.
                let counted =
                    host.means.fifos[way].as_ref().map_or(0, |count| count.value as usize);
                let unlisted = std::iter::repeat_n(
                    None,
                    counted.min(own.len() + used.len()).saturating_sub(own.len()),
                );
                let mut free: Vec<_> = own.iter().map(Option::as_ref).chain(unlisted).collect();
                free.extend(
                    either.by_ref().take(used.len().saturating_sub(free.len())).map(Option::as_ref),
                );
                // The edges that ask for most get the largest queues.
                let size =
                    |queue: &Option<&Given<f64>>| queue.map_or(f64::INFINITY, |size| size.value);
                free.sort_by(|a, b| size(b).total_cmp(&size(a)));
                let mut used = used.clone();
                used.sort_by(|&a, &b| asked[b].unwrap_or(0.0).total_cmp(&asked[a].unwrap_or(0.0)));
                used.into_iter().zip(free).for_each(|(edge, queue)| listed[edge][way] = queue);
            }
        }
        Self { asked, listed }
    }

    /// What the file fixes for an edge.
    pub fn fixed(&self, edge: usize) -> Option<f64> {
        let [reader, writer] = self.listed[edge];
        self.asked[edge].or(reader.or(writer).map(|size| size.value))
    }

    /// The queue memory that an edge takes on its reader's node.
    pub fn taken(&self, edge: usize) -> Option<f64> {
        self.asked[edge].or(self.listed[edge][0].map(|size| size.value))
    }

    /// The elements of each edge's queue. Those with no size share what their reader has left.
    pub fn elements(&self, layout: &Layout, queues: &[[Vec<usize>; 2]]) -> Vec<Option<usize>> {
        let mut bytes: Vec<_> = (0..self.asked.len()).map(|edge| self.fixed(edge)).collect();
        let nodes = layout.platform.nodes.iter().zip(queues).zip(layout.residents());
        for ((host, [read, _]), actors) in nodes {
            let Some(memory) = &host.means.backlog else { continue };
            let inputs = actors.iter().flat_map(|&actor| &layout.outline.actors()[actor].inputs);
            let left = memory.value - inputs.filter_map(|&edge| bytes[edge]).sum::<f64>();
            let open: Vec<_> = read.iter().copied().filter(|&edge| bytes[edge].is_none()).collect();
            open.iter().for_each(|&edge| {
                bytes[edge] = Some((left / open.len() as f64).min(LARGEST_SHARE))
            });
        }
        let elements = |(bytes, edge): (Option<f64>, &Edge)| {
            Some((bytes? as usize / edge.element_bytes.max(1)).max(1))
        };
        bytes.into_iter().zip(layout.outline.edges()).map(elements).collect()
    }
}

/// The bytes that pass each edge in a steady state.
pub fn steady_bytes(outline: &Outline) -> Vec<f64> {
    outline.edges().iter().map(|edge| edge.elements as f64 * edge.element_bytes as f64).collect()
}

/// The bytes a second of each edge: what its ends declare, or else what the graph's rates make of
/// the highest figure declared anywhere.
pub fn bandwidths(layout: &Layout) -> Vec<f64> {
    let bytes = steady_bytes(layout.outline);
    // Steady states a second.
    let mut paces: Vec<Option<f64>> = vec![None; bytes.len()];
    for (index, actor) in layout.outline.actors().iter().enumerate() {
        let needs = layout.needs(index);
        for (declared, edges) in
            [(needs.bandwidth_in, &actor.inputs), (needs.bandwidth_out, &actor.outputs)]
        {
            let Some(declared) = declared else { continue };
            let pace = declared / edges.iter().map(|&edge| bytes[edge]).sum::<f64>().max(1.0);
            edges.iter().for_each(|&edge| paces[edge] = Some(pace.max(paces[edge].unwrap_or(0.0))));
        }
    }
    let highest = paces.iter().flatten().copied().fold(0.0, f64::max);
    paces.iter().zip(bytes).map(|(pace, bytes)| pace.unwrap_or(highest) * bytes).collect()
}
