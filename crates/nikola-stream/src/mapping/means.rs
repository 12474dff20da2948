//! What a processing element or a node has.

use super::units::{self, count};
use super::xml::{Element, Given, Place};
use nikola_lang::Result;
use std::sync::Arc;

/// The attributes that describe it.
pub const MEANS: [&str; 12] = [
    "type",
    "mem",
    "mips",
    "frequency",
    "backlogsize",
    "infifo",
    "outfifo",
    "inoutfifo",
    "nbht",
    "fp",
    "simd",
    "endian",
];

/// A figure that must not be exceeded, if the file gives one.
pub type Budget = Option<Given<f64>>;

#[derive(Clone, Debug, Default)]
pub struct Means {
    pub kind: Option<String>,
    pub memory: Budget,
    pub mips: Budget,
    pub megahertz: Option<f64>,
    pub backlog: Budget,
    /// How many queues may go in, out, and either way.
    pub fifos: [Budget; 3],
    /// The queues that go in, out, and either way, each with its own backlog if it has one.
    pub queues: Arc<[Vec<Budget>; 3]>,
    pub threads: Budget,
    pub floats: Option<bool>,
    pub simd: Option<bool>,
    pub big_endian: Option<bool>,
}

impl Means {
    /// What `element` says, and for the rest what `base` does.
    pub fn read(element: &Element, base: Self) -> Result<Self> {
        let mut queues: [Vec<Budget>; 3] = Default::default();
        let mut first: Option<&Place> = None;
        for queue in &element.children {
            queue.allow(&["type", "backlogsize"], &[])?;
            let way = queue.required("type", |way| units::one_of(way, &["in", "out", "inout"]))?;
            queues[way.value].push(queue.given("backlogsize", units::size)?);
            first.get_or_insert(&queue.place);
        }
        let mut fifos = base.fifos;
        for (way, name) in ["infifo", "outfifo", "inoutfifo"].into_iter().enumerate() {
            let listed = first.filter(|_| !queues[way].is_empty());
            let listed =
                listed.map(|place| Given { value: queues[way].len() as f64, place: place.clone() });
            let counted = element.given(name, count)?;
            if let (Some(counted), Some(listed)) = (&counted, &listed)
                && counted.value < listed.value
            {
                let message = format!(
                    "`{name}` is {}, but {} such queues are listed",
                    counted.value, listed.value
                );
                return Err(counted.place.error(message));
            }
            fifos[way] = counted.or(listed).or(fifos[way].take());
        }
        let endian =
            |value: &str| units::one_of(value, &["little", "big"]).map(|choice| choice == 1);
        Ok(Self {
            kind: element.value("type", units::text)?.or(base.kind),
            memory: element.given("mem", units::size)?.or(base.memory),
            mips: element.given("mips", units::mips)?.or(base.mips),
            megahertz: element.value("frequency", units::frequency)?.or(base.megahertz),
            backlog: element.given("backlogsize", units::size)?.or(base.backlog),
            fifos,
            queues: if first.is_some() { queues.into() } else { base.queues },
            threads: element.given("nbht", count)?.or(base.threads),
            floats: element.value("fp", units::truth)?.or(base.floats),
            simd: element.value("simd", units::truth)?.or(base.simd),
            big_endian: element.value("endian", endian)?.or(base.big_endian),
        })
    }
}
