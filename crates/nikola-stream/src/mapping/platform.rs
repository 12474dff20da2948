//! The hardware that a mapping file describes: processing elements, nodes, links and memory.

use super::means::{MEANS, Means};
use super::placement::{Node, NodeKind};
use super::units::{self, count};
use super::words::{hint, quoted};
use super::xml::{Element, Given};
use nikola_lang::Result;
use std::collections::HashMap;

pub const TAGS: [&str; 5] = ["pe", "node", "link", "ddr", "dma"];
/// The types that are not given blocks.
pub const TYPES: [&str; 5] = ["xPE", "cpu", "cuda", "hardware", "fpga"];
const OF_NODES: [&str; 8] =
    ["id", "peid", "ht", "queue_in", "queue_out", "rank", "device", "merge"];
/// The most elements in a platform.
pub const MAX_ELEMENTS: usize = 8192;
/// What a node counts as that gives neither `mips` nor `frequency`.
const USUAL_MIPS: f64 = 1000.0;

/// The elements of a platform, with no two for one thing.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    elements: Vec<Element>,
    /// The place in `elements` of the one for each thing.
    subjects: HashMap<String, usize>,
}

/// A platform whose references are resolved.
#[derive(Debug, Default)]
pub struct Platform {
    pub nodes: Vec<Host>,
    pub pes: Vec<(usize, Means)>,
    /// The nodes at each link's ends, the earlier first, and its bandwidth.
    pub links: Vec<([usize; 2], Given<f64>)>,
    /// The bandwidth of the memory of one rank, or of each.
    pub ddr: Vec<(Option<usize>, Given<f64>)>,
    /// The channels of one rank, or of each.
    pub dma: Vec<(Option<usize>, Given<f64>)>,
}

/// A node, and what it has.
#[derive(Debug)]
pub struct Host {
    pub node: Node,
    pub pe: Option<usize>,
    pub thread: Option<Given<usize>>,
    pub means: Means,
    pub strict: bool,
}

impl Declarations {
    /// Adds one of the [`TAGS`].
    pub fn add(&mut self, element: Element) -> Result<()> {
        let subject = subject(&element)?;
        if let Some(first) = self.subjects.get(&subject).map(|&first| &self.elements[first]) {
            let message =
                format!("{subject} is described twice; the first is at {}", first.place.site());
            return Err(element.place.error(message));
        }
        if self.elements.len() == MAX_ELEMENTS {
            return Err(element
                .place
                .past_limit(format!("the platform has more than {MAX_ELEMENTS} elements")));
        }
        self.subjects.insert(subject, self.elements.len());
        self.elements.push(element);
        Ok(())
    }

    /// Adds an element, unless another describes the same thing.
    pub fn add_spare(&mut self, element: Element) -> Result<()> {
        let subject = subject(&element)?;
        if self.subjects.contains_key(&subject) { Ok(()) } else { self.add(element) }
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.elements.iter()
    }

    fn tagged(&self, tag: &str) -> impl Iterator<Item = &Element> {
        self.elements().filter(move |element| element.tag == tag)
    }

    /// The platform without its links.
    pub fn hosts(&self) -> Result<Platform> {
        let mut platform = Platform::default();
        for pe in self.tagged("pe") {
            platform
                .pes
                .push((pe.required("id", units::whole)?.value, Means::read(pe, Means::default())?));
        }
        for node in self.tagged("node") {
            platform.nodes.push(Host::read(node, &platform.pes)?);
        }
        for ddr in self.tagged("ddr") {
            platform.ddr.push((
                ddr.value("rank", units::whole)?,
                ddr.required("bandwidth", units::bandwidth)?,
            ));
        }
        for dma in self.tagged("dma") {
            platform.dma.push((dma.value("rank", units::whole)?, dma.required("channels", count)?));
        }
        Ok(platform)
    }

    pub fn resolve(&self) -> Result<Platform> {
        let mut platform = self.hosts()?;
        for link in self.tagged("link") {
            let [from, to] =
                ["from", "to"].map(|end| platform.find(&link.required(end, units::text)?));
            let (from, to) = (from?, to?);
            if from == to {
                return Err(link.place.error("a link must join two different nodes"));
            }
            platform.links.push((
                [from.min(to), from.max(to)],
                link.required("bandwidth", units::bandwidth)?,
            ));
        }
        Ok(platform)
    }
}

/// Checks an element's attributes' names, and says what it describes.
fn subject(element: &Element) -> Result<String> {
    let name = |attribute| Ok(element.required(attribute, units::text)?.value);
    match &*element.tag {
        "pe" => {
            element.allow(&[&["id"], &MEANS[..]].concat(), &["queue"])?;
            Ok(format!("pe {}", element.required("id", units::whole)?.value))
        }
        "node" => {
            element.allow(&node_attributes(), &["queue"])?;
            Ok(format!("node `{}`", name("id")?))
        }
        "link" => {
            element.allow(&["from", "to", "bandwidth"], &[])?;
            let (from, to): (String, String) = (name("from")?, name("to")?);
            Ok(format!("the link between `{}` and `{}`", (&from).min(&to), (&from).max(&to)))
        }
        tag => {
            element.allow(&["rank", if tag == "ddr" { "bandwidth" } else { "channels" }], &[])?;
            let rank = element.value("rank", units::whole)?;
            Ok(rank.map_or(format!("the {tag}"), |rank| format!("the {tag} of rank {rank}")))
        }
    }
}

pub fn node_attributes() -> Vec<&'static str> {
    [&OF_NODES[..], &MEANS].concat()
}

impl Platform {
    /// The place in `nodes` of the one called `id`.
    pub fn find(&self, id: &Given<String>) -> Result<usize> {
        let ids = self.nodes.iter().map(|host| &*host.node.id);
        ids.clone().position(|known| known == id.value).ok_or_else(|| {
            let hint = match self.nodes.is_empty() {
                true => ", nor any other: add <node> elements, or give the platform's file".into(),
                false => hint(&id.value, ids, "its nodes are"),
            };
            id.place.error(format!("the platform has no node {}{hint}", quoted(&id.value)))
        })
    }
}

impl Host {
    fn read(element: &Element, pes: &[(usize, Means)]) -> Result<Self> {
        let pe = element.value("peid", units::whole)?;
        let inherited = pes.iter().find(|(id, _)| Some(*id) == pe).map(|(_, means)| means.clone());
        let mut means = Means::read(element, inherited.unwrap_or_default())?;
        for (fifos, name) in means.fifos.iter_mut().zip(["queue_in", "queue_out"]) {
            *fifos = element.given(name, count)?.or(fifos.take());
        }
        let (thread, device) =
            (element.given("ht", units::whole)?, element.given("device", units::whole)?);
        let named = means.kind.as_deref().unwrap_or("cpu");
        let kind = match &*named.to_lowercase() {
            "xpe" | "cpu" => {
                NodeKind::Cpu { core: pe, thread: thread.as_ref().map_or(0, |ht| ht.value) }
            }
            "cuda" => NodeKind::Cuda { device: device.as_ref().map_or(0, |device| device.value) },
            "hardware" | "fpga" => NodeKind::Fpga,
            _ => NodeKind::Block(named.into()),
        };
        if let (Some(device), NodeKind::Cpu { .. }) = (&device, &kind) {
            return Err(device
                .place
                .error("`device` picks a GPU, but this node is a CPU thread: add type=\"cuda\""));
        }
        let id = element.required("id", units::text)?.value;
        let node = Node { id, kind, rank: element.value("rank", units::whole)?.unwrap_or(0) };
        let strict = element.value("merge", units::strictness)?.unwrap_or(false);
        Ok(Self { node, pe, thread, means, strict })
    }

    /// The MIPS that it counts as, where times and MIPS are turned into each other.
    pub fn speed(&self) -> f64 {
        let mips = self.means.mips.as_ref().map(|mips| mips.value);
        mips.or(self.means.megahertz).filter(|&speed| speed > 0.0).unwrap_or(USUAL_MIPS)
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self.node.kind, NodeKind::Cpu { .. })
    }
}
