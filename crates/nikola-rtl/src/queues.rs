//! Connects each stream to its readers, with the queues that let the graph flow at full rate.
//!
//! Each stage gets a time: when its first beat enters, if all before it flow. A reader whose stream
//! comes earlier than that needs a queue for the difference, where another way joins the same two.

use crate::design::Latency;
use crate::graph::Port;
use crate::lower::{Lowerer, Reader, Stage, Stream};
use crate::netlist::Logic;
use crate::rates::Groups;
use crate::schedule::Schedule;

/// What a port and a queue add, and what a job's start and end do.
const PORT_CLOCKS: u32 = 1;
const QUEUE_CLOCKS: u32 = 2;
const JOB_CLOCKS: u32 = 5;

impl Latency {
    fn plus(self, other: Self) -> Self {
        Self {
            clocks: self.clocks + other.clocks,
            rows: self.rows + other.rows,
            per_doubling: self.per_doubling + other.per_doubling,
        }
    }

    fn after(self, clocks: u32) -> Self {
        self.plus(Self { clocks, ..Self::default() })
    }

    fn or(self, other: Self) -> Self {
        Self {
            clocks: self.clocks.max(other.clocks),
            rows: self.rows.max(other.rows),
            per_doubling: self.per_doubling.max(other.per_doubling),
        }
    }

    /// The most beats that it lasts, where a row has `row_beats`.
    fn beats(self, row_beats: usize) -> usize {
        (self.clocks + self.per_doubling * u32::BITS) as usize + self.rows as usize * row_beats
    }
}

struct Times<'l> {
    stages: &'l [Stage],
    streams: &'l [Stream],
    events: &'l [(Logic, usize)],
    schedule: Schedule,
    settling: u32,
    entries: Vec<Option<Latency>>,
}

impl Times<'_> {
    fn latency(&self, stage: usize) -> Latency {
        let Stage { segments, unit_clocks, exit_clocks, per_doubling, .. } = &self.stages[stage];
        let clocks =
            segments.iter().map(|segment| self.schedule.lengths[segment.index()]).sum::<u32>();
        Latency { clocks: clocks + unit_clocks + exit_clocks, rows: 0, per_doubling: *per_doubling }
    }

    fn exit(&mut self, stage: usize) -> Latency {
        self.entry(stage).plus(self.latency(stage))
    }

    fn offered(&mut self, stream: &Stream) -> Latency {
        stream.maker.map_or(Latency::default().after(PORT_CLOCKS), |maker| self.exit(maker))
    }

    fn entry(&mut self, stage: usize) -> Latency {
        if let Some(known) = self.entries[stage] {
            return known;
        }
        let (stages, streams, mut time) =
            (self.stages, self.streams, Latency::default().after(self.settling));
        for event in &stages[stage].awaits {
            time = time.or(self.exit(self.events[event.index()].1).after(self.settling + 1));
        }
        for stream in streams {
            for reader in stream.readers.iter().filter(|reader| reader.stage == Some(stage)) {
                time = time.or(self.offered(stream).plus(reader.lead).after(QUEUE_CLOCKS));
            }
        }
        *self.entries[stage].insert(time)
    }
}

/// Whether the graph has another way between the ends of one reader, in any direction.
fn is_on_a_cycle(streams: &[Stream], stages: usize, left_out: &Reader) -> bool {
    let (mut groups, mut ends) = (Groups::new(stages + streams.len()), None);
    for (number, stream) in streams.iter().enumerate() {
        let maker = stream.maker.unwrap_or(stages + number);
        for (reader, stage) in
            stream.readers.iter().filter_map(|reader| Some((reader, reader.stage?)))
        {
            if std::ptr::eq(reader, left_out) {
                ends = Some((maker, stage))
            } else {
                _ = groups.unite(maker, stage)
            }
        }
    }
    ends.is_some_and(|(maker, stage)| !groups.unite(maker, stage))
}

/// Gives the latency of the whole design.
pub fn connect(lowerer: &mut Lowerer, settling: u32) -> Latency {
    let Lowerer { stages, streams, events, graph, settings, notes, .. } = lowerer;
    let (schedule, row_beats) = (Schedule::of(graph), settings.max_width.div_ceil(settings.lanes));
    let mut times =
        Times { stages, streams, events, schedule, settling, entries: vec![None; stages.len()] };
    let mut latency =
        (0..stages.len()).fold(Latency::default(), |latest, stage| latest.or(times.exit(stage)));
    for stream in streams.iter() {
        graph.step = stream.step;
        let (offered, mut readies) = (times.offered(stream), Vec::new());
        latency = latency.or(offered.after(QUEUE_CLOCKS));
        for reader in &stream.readers {
            let mut depth = 0;
            if let Some(stage) =
                reader.stage.filter(|_| is_on_a_cycle(streams, stages.len(), reader))
            {
                let mut needed = times.entry(stage);
                // An inner walk comes later in its stage, and perhaps after another has read the whole row.
                if reader.is_inner {
                    let siblings = streams.iter().flat_map(|stream| &stream.readers);
                    let walks = siblings
                        .filter(|other| other.is_inner && other.stage == reader.stage)
                        .map(|other| other.key.map(|key| key.0));
                    let rows = walks.collect::<nikola_core::ir::Set<_>>().len() as u32 - 1;
                    needed = needed
                        .plus(times.latency(stage))
                        .plus(Latency { rows, ..Latency::default() });
                }
                depth = needed
                    .beats(row_beats)
                    .saturating_sub(offered.plus(reader.lead).beats(row_beats));
                notes.extend(
                    (depth > 16)
                        .then(|| format!("a queue of {depth} beats before stage {}", stage + 1)),
                );
            }
            let [beat, own_beat] =
                [Port::Reads(stream.beat.clone()), Port::Drives(reader.beat.clone())];
            if stream.readers.len() == 1 && depth <= QUEUE_CLOCKS as usize {
                graph.connect(
                    Port::Reads(stream.channel.valid.clone()),
                    Port::Drives(reader.channel.valid.clone()),
                );
                graph.connect(beat, own_beat);
                readies.push(reader.channel.ready.clone());
            } else {
                let branch = graph.channel();
                graph.connect(
                    Port::Reads(stream.channel.valid.clone() & stream.channel.ready.clone()),
                    Port::Drives(branch.valid.clone()),
                );
                graph.queue(
                    depth + QUEUE_CLOCKS as usize,
                    (&branch, beat),
                    (&reader.channel, own_beat),
                );
                readies.push(branch.ready);
            }
        }
        graph.connect(Port::Reads(Logic::all(readies)), Port::Drives(stream.channel.ready.clone()));
    }
    latency.after(settling + PORT_CLOCKS + JOB_CLOCKS)
}
