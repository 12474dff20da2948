//! Makes the queues of one run, and deals its tasks to threads.

use super::bell::Bell;
use super::group::GroupTask;
use super::plan::Plan;
use super::queue::{End, Queue, Reader, Writer};
use super::task::{Account, Drain, Job, SINK, SOURCE, SinkTask, SourceTask, Supply};
use crate::mapping::NodeKind;
use nikola_lang::Result;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Thread<'r> {
    pub name: String,
    /// The core and hardware thread that it is pinned to.
    pub pin: Option<(usize, usize)>,
    pub bell: Arc<Bell>,
    /// From upstream down, so that one turn carries a block through all of them.
    pub jobs: Vec<Job<'r>>,
}

pub(super) struct Wiring<'r> {
    plan: &'r Plan,
    /// One for each node.
    pub threads: Vec<Thread<'r>>,
    /// The thread of a source that may wait.
    pub live: Option<Thread<'static>>,
    /// The source's queue.
    pub input: Option<Arc<Queue>>,
    /// The ends that no task has taken yet, by edge.
    readers: Vec<Option<Reader>>,
}

impl<'r> Wiring<'r> {
    pub fn new(plan: &'r Plan, supply: Supply<'r>, drain: Drain<'r>) -> Result<Self> {
        let thread = |node: &crate::mapping::Node| Thread {
            name: format!("nikola-node-{}", node.id.replace('\0', "")),
            pin: match node.kind {
                NodeKind::Cpu { core, thread } => core.map(|core| (core, thread)),
                _ => None,
            },
            ..Thread::default()
        };
        let edges = plan.network.fields.len();
        let mut wiring = Self {
            plan,
            threads: plan.placement.nodes().iter().map(thread).collect(),
            live: None,
            input: None,
            readers: (0..edges).map(|_| None).collect(),
        };
        wiring.source(supply)?;
        (0..plan.units.len()).try_for_each(|group| wiring.group(group))?;
        let task = SinkTask { drain, reader: wiring.reader(edges - 1) };
        let host = wiring.host(edges - 1, None);
        wiring.threads[host].jobs.push(Job::of(SINK, Account::Edge(edges - 1), task));
        Ok(wiring)
    }

    /// The thread at one end of an edge. The source and the sink share their neighbours'.
    fn host(&self, edge: usize, group: Option<usize>) -> usize {
        let [from, to] = self.plan.ends(edge);
        self.plan.placement.groups()[group.or(from).or(to).expect("a graph has an actor")].node
    }

    fn end(&self, edge: usize, group: Option<usize>) -> End {
        let bell = self.threads[self.host(edge, group)].bell.clone();
        End { bell, unit: self.plan.pace(edge, group).unit }
    }

    /// Opens an edge's queue, keeps its reader, and gives its writer.
    fn open(&mut self, edge: usize, from: End) -> Result<Writer> {
        let ends = self.plan.ends(edge);
        let (to, paces) = (self.end(edge, ends[1]), ends.map(|group| self.plan.pace(edge, group)));
        let capacity = self.plan.capacity(edge, paces, Arc::ptr_eq(&from.bell, &to.bell));
        let (writer, reader) = Queue::open(&self.plan.network.fields[edge], capacity, from, to)?;
        self.readers[edge] = Some(reader);
        Ok(writer)
    }

    fn reader(&mut self, edge: usize) -> Reader {
        self.readers[edge].take().expect("an edge is opened before it is read")
    }

    fn source(&mut self, supply: Supply<'r>) -> Result<()> {
        let batch = self.plan.pace(0, Some(0)).batch;
        match supply {
            Supply::Ready { scalars: Some(scalars), .. } => {
                // SAFETY: they are borrowed for as long as the tasks are.
                let reader = unsafe {
                    Queue::over(scalars, self.plan.network.fields[0][0], self.end(0, Some(0)))
                };
                self.readers[0] = Some(reader);
            }
            Supply::Ready { fill, .. } => {
                let (writer, host) = (self.open(0, self.end(0, None))?, self.host(0, None));
                let job = Job::of(SOURCE, Account::Edge(0), SourceTask { fill, writer, batch });
                self.threads[host].jobs.push(job);
            }
            Supply::Live(fill) => {
                let mut thread = Thread { name: "nikola-source".into(), ..Thread::default() };
                let writer = self.open(0, End { bell: thread.bell.clone(), unit: 1 })?;
                thread.jobs.push(Job::of(
                    SOURCE,
                    Account::Edge(0),
                    SourceTask { fill, writer, batch },
                ));
                self.live = Some(thread);
            }
        }
        self.input = self.readers[0].as_ref().map(|reader| reader.queue().clone());
        Ok(())
    }

    fn group(&mut self, group: usize) -> Result<()> {
        let (plan, unit) = (self.plan, &self.plan.units[group]);
        let Some(program) = plan.programs[group].as_deref() else { return Ok(()) };
        let readers: Vec<_> = unit.inputs().iter().map(|&edge| self.reader(edge)).collect();
        let writers =
            unit.outputs().iter().map(|&edge| self.open(edge, self.end(edge, Some(group))));
        let writers = writers.collect::<Result<Vec<_>>>()?;
        self.threads[plan.placement.groups()[group].node].jobs.push(Job {
            name: unit.describe(),
            account: Account::Group(group),
            start: Box::new(move || Ok(Box::new(GroupTask::new(unit, program, readers, writers)?))),
        });
        Ok(())
    }
}
