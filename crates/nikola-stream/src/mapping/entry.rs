//! What a mapping file says of the application: its filters, splits and joins.

use super::units;
use super::xml::{Element, Given, Place};
use nikola_lang::Result;

/// The attributes that say what an actor needs.
pub const NEEDS: [&str; 8] =
    ["mem", "dyn_alloc", "mips", "bw_in", "bw_out", "backlogsize", "fp", "simd"];

/// An element of the application.
#[derive(Clone, Debug)]
pub enum Item {
    Actor(Box<Entry>),
    Pipeline(Option<String>, Vec<Item>),
    SplitJoin(Place, Vec<Item>),
}

/// A `<filter>`, `<split>` or `<join>`.
#[derive(Clone, Debug)]
pub struct Entry {
    pub element: Element,
    pub name: Option<Given<String>>,
    pub node: Option<Given<String>>,
    pub needs: Needs,
    /// Whether an element round it says `merge="strict"`.
    pub strict: bool,
}

/// What an entry says that its actor needs, in bytes, MIPS and bytes a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub memory: Option<f64>,
    pub dynamic: Option<f64>,
    pub mips: Option<f64>,
    pub bandwidth_in: Option<f64>,
    pub bandwidth_out: Option<f64>,
    pub backlog: Option<f64>,
    pub floats: Option<bool>,
    pub simd: Option<bool>,
}

impl Entry {
    /// Reads `element`. `around` is the node of the `<xpe>` that holds it.
    pub fn read(element: Element, around: Option<&Given<String>>, strict: bool) -> Result<Self> {
        element.allow(&[&["name", "instance", "node"], &NEEDS[..]].concat(), &["node"])?;
        // Beside `instance`, `name` is the kind of filter, of which the graph knows nothing.
        let name = element.given("instance", units::text)?.or(element.given("name", units::text)?);
        if name.is_none() && element.tag == "filter" {
            return Err(element.place.error("<filter> needs a value for `name`"));
        }
        let mut nodes: Vec<_> =
            around.cloned().into_iter().chain(element.given("node", units::text)?).collect();
        for child in &element.children {
            child.allow(&["number"], &[])?;
            nodes.extend(child.given("number", units::text)?);
        }
        if let Some(other) = nodes.iter().find(|node| node.value != nodes[0].value) {
            let (tag, first, second) = (&element.tag, &nodes[0].value, &other.value);
            return Err(other.place.error(format!(
                "this {tag} is mapped twice, to node `{first}` and to node `{second}`"
            )));
        }
        let needs = Needs {
            memory: element.value("mem", units::size)?,
            dynamic: element.value("dyn_alloc", units::size)?,
            mips: element.value("mips", units::mips)?,
            bandwidth_in: element.value("bw_in", units::bandwidth)?,
            bandwidth_out: element.value("bw_out", units::bandwidth)?,
            backlog: element.value("backlogsize", units::size)?,
            floats: element.value("fp", units::truth)?,
            simd: element.value("simd", units::truth)?,
        };
        Ok(Self { element, name, node: nodes.pop(), needs, strict })
    }
}
