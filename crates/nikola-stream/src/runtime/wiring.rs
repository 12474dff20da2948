//! Makes this rank's queues for one run, and deals its tasks to threads.

use super::bell::Bell;
use super::group::GroupTask;
use super::link::{Receiver, Route, Sender, Shared};
use super::plan::{Pace, Plan};
use super::queue::{End, Queue, Reader, Writer};
use super::task::{Account, Drain, Job, SINK, SOURCE, SinkTask, SourceTask, Supply};
use crate::mapping::{Node, NodeKind};
use crate::work::element_bytes;
use nikola_lang::Result;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(super) struct Thread<'r> {
    pub name: String,
    /// The core and hardware thread that it is pinned to.
    pub pin: Option<(usize, usize)>,
    pub bell: Arc<Bell>,
    /// From upstream down, so that one turn carries a block through all of them.
    pub jobs: Vec<Job<'r>>,
}

impl Thread<'_> {
    fn named(name: &str) -> Self {
        Self { name: format!("nikola-{name}"), ..Self::default() }
    }

    fn of(node: &Node) -> Self {
        let pin = match node.kind {
            NodeKind::Cpu { core, thread } => core.map(|core| (core, thread)),
            _ => None,
        };
        Self { pin, ..Self::named(&node.id.replace('\0', "")) }
    }
}

pub(super) struct Wiring<'r> {
    plan: &'r Plan,
    /// One for each node, and then one for a source or sink whose neighbour is on another rank.
    pub threads: Vec<Thread<'r>>,
    /// The thread of a source that may wait.
    pub live: Option<Thread<'static>>,
    /// The source's queue.
    pub input: Option<Arc<Queue>>,
    /// The sink's own room for the whole output, and its length.
    output: Option<(*mut u8, usize)>,
    pub links: Vec<Shared<'r>>,
    /// The readers that no task has taken yet, by edge.
    readers: Vec<Option<Reader>>,
    /// For each hardware node, the ends of the groups so far.
    #[cfg_attr(not(feature = "fpga"), allow(dead_code))]
    ports: Vec<(Vec<Reader>, Vec<Writer>)>,
}

impl<'r> Wiring<'r> {
    pub fn new(plan: &'r Plan, supply: Supply<'r>, mut drain: Drain<'r>) -> Result<Self> {
        let threads = plan.placement.nodes().iter().map(Thread::of).chain([Thread::named("ends")]);
        let last = plan.network.fields.len() - 1;
        let readers = (0..=last).map(|_| None).collect();
        let (live, input, output, links) = Default::default();
        let ports = plan.chips.iter().map(|_| Default::default()).collect();
        let mut wiring =
            Self { plan, threads: threads.collect(), live, input, output, links, readers, ports };
        if plan.is_here(None) {
            if let Supply::Ready { len, .. } = supply {
                let len = plan.network.output_length(len);
                wiring.output = drain.room(len).map(|start| (start, len));
            }
            wiring.source(supply)?;
        }
        (0..plan.units.len()).try_for_each(|group| wiring.group(group))?;
        if plan.is_here(None) {
            let task = SinkTask { drain, reader: wiring.reader(last)? };
            wiring.host(last, None).jobs.push(Job::of(SINK, Account::Edge(last), task));
        }
        Ok(wiring)
    }

    /// The thread at one end of an edge. Whatever is not a group of this rank shares the other end's.
    fn host(&mut self, edge: usize, group: Option<usize>) -> &mut Thread<'r> {
        let (plan, [from, to]) = (self.plan, self.plan.ends(edge));
        let group = [group, from, to].into_iter().flatten().find(|&it| plan.is_here(Some(it)));
        &mut self.threads[group.map_or(plan.placement.nodes().len(), |it| plan.thread_of(it))]
    }

    fn end(&mut self, edge: usize, group: Option<usize>) -> End {
        let Pace { unit, batch, past } = self.plan.pace(edge, group);
        End { bell: self.host(edge, group).bell.clone(), unit, batch, past }
    }

    /// Opens an edge's queue, keeps its reader, and gives its writer. A source that may wait
    /// brings a bell of its own.
    fn open(&mut self, edge: usize, bell: Option<&Arc<Bell>>) -> Result<Writer> {
        let ends = self.plan.ends(edge);
        let [mut from, to] = ends.map(|group| self.end(edge, group));
        from.bell = bell.cloned().unwrap_or(from.bell);
        let paces = ends.map(|group| self.plan.pace(edge, group));
        let capacity = self.plan.capacity(edge, paces, Arc::ptr_eq(&from.bell, &to.bell));
        let fields = &self.plan.network.fields[edge];
        let (writer, reader) = match self.output.filter(|_| ends[1].is_none()) {
            // SAFETY: the sink has lent it, and is borrowed for as long as the tasks are.
            Some((start, len)) => unsafe { Queue::over(start, fields[0], len, from, to) },
            None => Queue::open(fields, capacity, from, to)?,
        };
        self.readers[edge] = Some(reader);
        Ok(writer)
    }

    /// The way to one end of an edge, if that is on another rank.
    fn route(&self, edge: usize, end: usize) -> Option<Route> {
        let (plan, group) = (self.plan, self.plan.ends(edge)[end]);
        let (peer, batch) = (plan.rank_of(group), plan.pace(edge, None).batch);
        let element_bytes = element_bytes(&plan.network.fields[edge]);
        let world = plan.world.filter(|_| !plan.is_here(group))?;
        Some(Route { world, peer, edge, batch, element_bytes })
    }

    fn link(&mut self, edge: usize, link: Shared<'r>) {
        self.links.push(link.clone());
        self.host(edge, None).jobs.push(Job::of("a link between ranks", Account::Edge(edge), link));
    }

    /// The reader of an edge, which may have to be fetched from another rank.
    fn reader(&mut self, edge: usize) -> Result<Reader> {
        if let Some(route) = self.route(edge, 0) {
            let writer = self.open(edge, None)?;
            self.link(edge, Arc::new(Mutex::new(Receiver::new(route, writer))));
        }
        Ok(self.readers[edge].take().expect("an edge is opened before it is read"))
    }

    /// Sends an edge that has been opened here to its reader's rank, if that is another.
    fn forward(&mut self, edge: usize) -> Result<()> {
        if let Some(route) = self.route(edge, 1) {
            let reader = self.reader(edge)?;
            self.link(edge, Arc::new(Mutex::new(Sender::new(route, reader))));
        }
        Ok(())
    }

    fn source(&mut self, supply: Supply<'r>) -> Result<()> {
        let (batch, account) = (self.plan.pace(0, Some(0)).batch, Account::Edge(0));
        match supply {
            Supply::Ready { scalars: Some(scalars), len, .. } => {
                let (start, ty) = (scalars.as_ptr().cast_mut(), self.plan.network.fields[0][0]);
                let (from, to) = (self.end(0, None), self.end(0, Some(0)));
                // SAFETY: they are borrowed for as long as the tasks are, and nothing is written.
                let (mut writer, reader) = unsafe { Queue::over(start, ty, len, from, to) };
                writer.commit(len);
                writer.close();
                self.readers[0] = Some(reader);
            }
            Supply::Ready { fill, .. } => {
                let task = SourceTask { fill, writer: self.open(0, None)?, batch };
                self.host(0, None).jobs.push(Job::of(SOURCE, account, task));
            }
            Supply::Live(fill) => {
                let mut thread = Thread::named("source");
                let task = SourceTask { fill, writer: self.open(0, Some(&thread.bell))?, batch };
                thread.jobs.push(Job::of(SOURCE, account, task));
                self.live = Some(thread);
            }
        }
        self.input = self.readers[0].as_ref().map(|reader| reader.queue().clone());
        self.forward(0)
    }

    fn group(&mut self, group: usize) -> Result<()> {
        let (plan, unit) = (self.plan, &self.plan.units[group]);
        let Some(program) = plan.programs[group].as_ref() else { return self.chip(group) };
        let readers = unit.inputs().iter().map(|&edge| self.reader(edge)).collect::<Result<_>>()?;
        let writers =
            unit.outputs().iter().map(|&edge| self.open(edge, None)).collect::<Result<_>>()?;
        self.threads[plan.thread_of(group)].jobs.push(Job {
            name: unit.describe(),
            account: Account::Group(group),
            start: Box::new(move || Ok(Box::new(GroupTask::new(unit, program, readers, writers)?))),
        });
        unit.outputs().iter().try_for_each(|&edge| self.forward(edge))
    }

    /// Joins a group to its node's top, if it has one here. The node's last group starts the task.
    #[cfg(feature = "fpga")]
    fn chip(&mut self, group: usize) -> Result<()> {
        let (plan, unit) = (self.plan, &self.plan.units[group]);
        let (groups, node) = (plan.placement.groups(), plan.placement.groups()[group].node);
        let Some(chip) = &plan.chips[node] else { return Ok(()) };
        for &edge in unit.inputs().iter().filter(|edge| chip.inputs.contains(edge)) {
            let reader = self.reader(edge)?;
            self.ports[node].0.push(reader);
        }
        for &edge in unit.outputs().iter().filter(|edge| chip.outputs.contains(edge)) {
            let writer = self.open(edge, None)?;
            self.ports[node].1.push(writer);
            self.forward(edge)?;
        }
        if groups[group + 1..].iter().all(|later| later.node != node) {
            let ports = std::mem::take(&mut self.ports[node]);
            self.threads[plan.thread_of(group)].jobs.push(Job {
                name: format!("node `{}`", plan.placement.nodes()[node].id),
                account: Account::Group(group),
                start: Box::new(move || super::chip::start(&plan.network, chip, ports)),
            });
        }
        Ok(())
    }

    #[cfg(not(feature = "fpga"))]
    fn chip(&mut self, _: usize) -> Result<()> {
        Ok(())
    }
}
