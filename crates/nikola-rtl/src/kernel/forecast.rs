//! Predicts a job's clocks. A pass takes its latency, and then the time of whichever is slowest: its
//! pipeline, one of its ports, or the busiest channel at the DDR4 model's prices.

use super::values::{Formulas, GUESS, Value, Values};
use super::{Prediction, Transfer};
use crate::card::{Ddr4, LINE_BYTES, Map, READ_CLOCKS, Run, WRITE_CLOCKS};
use crate::graph::{Graph, NodeId, SegmentId};
use crate::lower::Stage;
use crate::lower::card::{Axis, Memory, Source, Task, Work};
use crate::schedule::Schedule;

/// What a step takes to start and to end, and what a job does.
const STEP_CLOCKS: u64 = 5;
const JOB_CLOCKS: u64 = 2;
/// What the units on either side add to a port's latency.
const UNIT_CLOCKS: u64 = 4;
/// What a queue adds to a recurrence.
const QUEUE_CLOCKS: u64 = 2;

pub struct Forecast {
    map: Map,
    formulas: Formulas,
    steps: Vec<Step>,
}

struct Step {
    /// The number of its pass, if it has one.
    pass: Option<usize>,
    loops: Vec<Option<NodeId>>,
    latency: u64,
    per_doubling: u64,
    /// Each with the clocks of its recurrence, if it is one.
    tasks: Vec<(Task, u64)>,
}

/// One job's values.
struct Job<'f> {
    map: &'f Map,
    values: Values,
    is_guess: bool,
}

/// What one turn of a step needs.
struct Demand {
    /// The clocks of each thing that might hold it up, and that thing in words.
    limits: Vec<(u64, String)>,
    /// For each channel, the lines in runs.
    lines: Vec<u64>,
    scattered_requests: u64,
    runs: Vec<(bool, Vec<Run>)>,
}

fn latency(tasks: &[Task]) -> u64 {
    let count =
        |counts: fn(&Work) -> bool| tasks.iter().filter(|task| counts(&task.work)).count() as u64;
    let streams = count(|work| matches!(work, Work::Run { is_write: false, .. })).min(1);
    let waits =
        count(|work| matches!(work, Work::RowRuns(_) | Work::Scattered { is_write: false, .. }));
    let writes = count(|work| {
        matches!(work, Work::Run { is_write: true, .. } | Work::Scattered { is_write: true, .. })
    });
    (streams + waits) * (READ_CLOCKS + UNIT_CLOCKS) + writes.min(1) * (WRITE_CLOCKS + UNIT_CLOCKS)
}

impl Forecast {
    pub(super) fn new(
        map: Map,
        memory: &Memory,
        stages: &[Stage],
        (graph, schedule): (&Graph, &Schedule),
    ) -> Self {
        let clocks = |segments: &[SegmentId]| -> u64 {
            segments.iter().map(|segment| u64::from(schedule.lengths[segment.index()])).sum()
        };
        let (mut steps, mut wanted) = (Vec::new(), Vec::new());
        for step in &memory.steps {
            wanted.extend(step.loops.iter().flatten());
            let mut tasks = Vec::new();
            for task in &step.tasks {
                wanted.extend(task.axes.iter().filter_map(|axis| axis.extent));
                let mut recurrence = 0;
                match task.work {
                    Work::Run { source: Source::Logical { address }, bytes, .. } => {
                        wanted.extend([address, bytes])
                    }
                    Work::Run { bytes, .. } => wanted.push(bytes),
                    Work::Recurrence(ref segments) | Work::Turns(ref segments) => {
                        recurrence = clocks(segments) + segments.len() as u64
                    }
                    _ => {}
                }
                tasks.push((task.clone(), recurrence));
            }
            let own = &stages[step.stages.clone()];
            let pipelines: u64 = own
                .iter()
                .map(|stage| clocks(&stage.segments) + u64::from(stage.unit_clocks))
                .sum();
            steps.push(Step {
                pass: (!own.is_empty()).then_some(step.stages.start + 1),
                loops: step.loops.clone(),
                latency: STEP_CLOCKS + u64::from(step.settling) + pipelines + latency(&step.tasks),
                per_doubling: own.iter().map(|stage| u64::from(stage.per_doubling)).sum(),
                tasks,
            });
        }
        Self { map, formulas: Formulas::new(graph, memory, wanted), steps }
    }

    /// For the job with these argument registers. Each turn of a loop is taken to be like its first.
    pub fn predict(&self, arguments: &[u64]) -> Prediction {
        let mut job =
            Job { map: &self.map, values: self.formulas.values(arguments), is_guess: false };
        let (mut prediction, mut lines) =
            (Prediction { clocks: JOB_CLOCKS, ..Prediction::default() }, String::new());
        let mut longest = (0, "the latency of its control".to_string());
        for step in &self.steps {
            let turns = step
                .loops
                .iter()
                .fold(1, |turns: u64, &count| turns.saturating_mul(job.amount(count)));
            let Demand { limits, runs, .. } = job.demand(step);
            let (work, limit) = limits.into_iter().max_by_key(|limit| limit.0).unwrap_or_default();
            // The first levels of a tree are summed while its elements still come.
            let latency = step.latency + step.per_doubling * u64::from(work.max(1).ilog2()) / 2;
            let limit = if work < latency { "its latency".into() } else { limit };
            let each = work.saturating_add(latency);
            let clocks = each.saturating_mul(turns);
            prediction.clocks = prediction.clocks.saturating_add(clocks);
            let Some(pass) = step.pass else { continue };
            let times =
                if step.loops.is_empty() { String::new() } else { format!(", {turns} time(s)") };
            lines += &format!("pass {pass}: {each} clocks{times}, bound by {limit}\n");
            for (is_write, runs) in runs {
                lines += &format!(
                    "  {} {}\n",
                    if is_write { "writes" } else { "reads" },
                    runs_in_words(&runs)
                );
                prediction.transfers.push(Transfer { pass, is_write, runs });
            }
            if clocks > longest.0 {
                longest = (clocks, format!("pass {pass}, bound by {limit}"));
            }
        }
        let guess = if job.is_guess { ", with a guess at what depends on the data" } else { "" };
        let text = format!(
            "predicted: {} clocks{guess}\nbottleneck: {}\n{lines}",
            prediction.clocks, longest.1
        );
        Prediction { bottleneck: longest.1, is_guess: job.is_guess, text, ..prediction }
    }
}

fn runs_in_words(runs: &[Run]) -> String {
    let words =
        |run: &Run| format!("channel {}: {} bytes at {:#x}", run.channel, run.bytes, run.byte);
    if runs.is_empty() {
        "nothing".into()
    } else {
        runs.iter().map(words).collect::<Vec<_>>().join("; ")
    }
}

impl Job<'_> {
    fn amount(&mut self, node: Option<NodeId>) -> u64 {
        let Value { number, is_guess } =
            node.map_or(Value { number: GUESS, is_guess: true }, |node| self.values[&node]);
        self.is_guess |= is_guess;
        number.clamp(0, u64::MAX.into()) as u64
    }

    /// The rows that `axes` have, and the beats and the elements in each.
    fn rows(&mut self, axes: &[Axis]) -> [u64; 3] {
        let mut sizes = [1u64; 3];
        for axis in axes {
            let ([rows, beats, _], elements) = (sizes, self.amount(axis.extent));
            sizes = [rows.saturating_mul(beats), elements.div_ceil(axis.lanes as u64), elements];
        }
        sizes
    }

    fn demand(&mut self, step: &Step) -> Demand {
        let channels = self.map.card().channels();
        let mut demand = Demand {
            limits: Vec::new(),
            lines: vec![0; channels],
            scattered_requests: 0,
            runs: Vec::new(),
        };
        step.tasks
            .iter()
            .for_each(|(task, recurrence)| self.add_task(&mut demand, task, *recurrence));
        // No memory holds more, and the prices would overflow.
        let [lines, requests] = [
            demand.lines.iter().copied().max().unwrap_or(0),
            demand.scattered_requests.div_ceil(channels as u64),
        ]
        .map(|count| count.min(1 << 56));
        let dram_clocks = Ddr4::price(lines) + Ddr4::scattered_price(requests);
        // The first line's latency is counted with the pass's.
        let clocks = dram_clocks.saturating_sub(Ddr4::price(1)) / Ddr4::CLOCK_RATIO;
        demand.limits.push((clocks, "the bandwidth of the memory".into()));
        demand
    }

    fn add_task(&mut self, demand: &mut Demand, task: &Task, recurrence: u64) {
        let ([rows, beats, elements], card) = (self.rows(&task.axes), *self.map.card());
        let (per_row, limit) = match task.work {
            Work::Beats => (beats, "its pipeline, at a beat a clock".into()),
            Work::Recurrence(_) => {
                (beats.saturating_mul(recurrence), format!("a recurrence of {recurrence} clock(s)"))
            }
            Work::Turns(_) => (
                recurrence + QUEUE_CLOCKS,
                "the latency of a turn, which more rows would hide".into(),
            ),
            Work::RowRuns(size) => {
                let lines = elements.saturating_mul(size as u64) / LINE_BYTES + 1;
                let share = rows.saturating_mul(lines).div_ceil(card.channels() as u64);
                demand.lines.iter_mut().for_each(|own| *own = own.saturating_add(share));
                (lines.max(beats) + 1, "a reader of rows".into())
            }
            Work::Scattered { is_steady_in_row, .. } => {
                let requests = rows.saturating_mul(if is_steady_in_row { 1 } else { elements });
                demand.scattered_requests = demand.scattered_requests.saturating_add(requests);
                (
                    if is_steady_in_row { 1 } else { elements },
                    "a card port, at an element a clock".into(),
                )
            }
            Work::Run { source, bytes, is_write } => {
                let bytes =
                    self.amount(Some(bytes)).min(card.channel_bytes() * card.channels() as u64);
                let runs = match source {
                    Source::Weights { first_line } => self.map.weight_runs(first_line, bytes),
                    Source::Logical { address } => {
                        demand.limits.push((
                            bytes.div_ceil(LINE_BYTES),
                            "a fast port, at a line a clock".into(),
                        ));
                        self.map.runs(self.amount(Some(address)), bytes)
                    }
                };
                for run in &runs {
                    let lines = run.lines(&card);
                    demand.lines[run.channel] =
                        demand.lines[run.channel].saturating_add(lines.end - lines.start);
                }
                return demand.runs.push((is_write, runs));
            }
        };
        demand.limits.push((rows.saturating_mul(per_row), limit));
    }
}
