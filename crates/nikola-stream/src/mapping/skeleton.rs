//! Writes the mapping file of a graph: empty, or with each actor's node.

use super::names::tag_of;
use super::xml::Writer;
use crate::outline::{Outline, Part};

/// An element's attributes, as they are written.
pub type Attributes<'a> = Vec<(&'a str, String)>;

impl Outline {
    /// A mapping file for this graph, with one node, and every `node` attribute empty.
    pub fn skeleton(&self) -> String {
        let mut writer = Writer::default();
        writer.open("mapping", &[("version", "1".into())]);
        writer.comment(
            "Describe the nodes, and give each filter one. A split or a join may be left empty.",
        );
        writer.empty("node", &[("id", "1".into()), ("type", "cpu".into())]);
        application(&mut writer, self, &|_| vec![("node", String::new())]);
        writer.close();
        writer.finish()
    }
}

/// Writes the graph's tree. `attributes` gives those of an actor that follow its name.
pub fn application<'a>(
    writer: &mut Writer,
    outline: &Outline,
    attributes: &dyn Fn(usize) -> Attributes<'a>,
) {
    let mut tree = Tree { writer, outline, attributes, next: 0 };
    match outline.root() {
        root @ Part::Pipeline { .. } => tree.part(root),
        root => {
            tree.writer.open("pipeline", &[]);
            tree.part(root);
            tree.writer.close();
        }
    }
}

struct Tree<'w, 'a> {
    writer: &'w mut Writer,
    outline: &'w Outline,
    attributes: &'w dyn Fn(usize) -> Attributes<'a>,
    /// The actor that is written next.
    next: usize,
}

impl Tree<'_, '_> {
    fn part(&mut self, part: &Part) {
        match part {
            Part::Filter(filter) => return self.actor(Some(&filter.name)),
            Part::Pipeline { name, parts } => {
                self.writer.open("pipeline", name.clone().map(|name| ("name", name)).as_slice());
                parts.iter().for_each(|part| self.part(part));
            }
            Part::SplitJoin { branches, .. } => {
                self.writer.open("splitjoin", &[]);
                self.actor(None);
                branches.iter().for_each(|branch| self.part(branch));
                self.actor(None);
            }
        }
        self.writer.close();
    }

    fn actor(&mut self, name: Option<&str>) {
        let name = name.map(|name| ("name", name.to_owned()));
        let attributes: Vec<_> = name.into_iter().chain((self.attributes)(self.next)).collect();
        self.writer.empty(tag_of(&self.outline.actors()[self.next]), &attributes);
        self.next += 1;
    }
}
