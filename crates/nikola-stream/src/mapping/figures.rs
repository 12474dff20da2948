//! Writes a run's figures into a mapping file, and leaves the rest of its text as it is.

use super::Mapping;
use super::layout::Layout;
use super::units::{rounded, show_bandwidth};
use super::xml::Element;
use crate::outline::Outline;
use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Range;
use std::sync::Arc;

impl Mapping {
    /// This mapping, with the `mips`, `bw_in` and `bw_out` that `outline`'s
    /// [measurement](Outline::with_measurement) found. Comments and layout stay as they are, and so
    /// do the files that this one names.
    ///
    /// The figures are those of a stream of `rate` input elements a second, or with `None`, of one
    /// as fast as the run was. A filter's MIPS are its share of the time, times its node's MIPS.
    pub fn with_figures(&self, outline: &Outline, rate: Option<f64>) -> Result<Self> {
        let refusal = |why: &str| Error::new(ErrorKind::Malformed, why);
        let run = outline
            .measurement()
            .ok_or_else(|| refusal("the graph has no measured figures: profile it first"))?;
        let elements = run.edges[0].bytes as f64 / outline.edges()[0].element_bytes.max(1) as f64;
        let seconds = match rate {
            Some(rate) if rate.is_finite() && rate > 0.0 => elements / rate,
            Some(_) => {
                return Err(refusal("the rate must be a positive number of elements a second"));
            }
            None => run.seconds,
        };
        let platform = self.platform()?;
        let layout = Layout::new(self, &platform, outline)?;
        let mut edits = Vec::new();
        for (index, actor) in outline.actors().iter().enumerate() {
            let entry = layout.entries[index]
                .filter(|entry| Arc::ptr_eq(&entry.element.place.source, &self.source));
            let Some(entry) = entry else { continue };
            let bandwidth = |edges: &[usize]| {
                let bytes: f64 = edges.iter().map(|&edge| run.edges[edge].bytes as f64).sum();
                show_bandwidth(bytes / seconds).replace(' ', "")
            };
            // Rounding down keeps filters that filled a node within its budget.
            let mips =
                run.actors[index].seconds / seconds * layout.host(index).speed() * (1.0 - 5e-4);
            let figures = [
                ("mips", rounded(mips)),
                ("bw_in", bandwidth(&actor.inputs)),
                ("bw_out", bandwidth(&actor.outputs)),
            ];
            edits.extend(figures.map(|(name, value)| edit(&entry.element, name, value)));
        }
        edits.sort_by_key(|(range, _)| range.start);
        let (old, mut text, mut kept) = (&self.source.text, String::new(), 0);
        for (range, new) in edits {
            text.extend([&old[kept..range.start], &new]);
            kept = range.end;
        }
        Self::read(self.source.edited(text + &old[kept..]), self.platforms.clone())
    }
}

/// The bytes to replace, and with what, so that `element` has this attribute.
fn edit(element: &Element, name: &str, value: String) -> (Range<usize>, String) {
    if let Some(attribute) = element.attribute(name) {
        return (attribute.range.clone(), value);
    }
    let text = &element.place.source.text;
    let (end, quote) = match element.attributes.last() {
        Some(last) => (last.range.end + 1, &text[last.range.end..][..1]),
        None => {
            let tag = text[element.place.offset..]
                .find(|c: char| c.is_whitespace() || c == '/' || c == '>');
            (element.place.offset + tag.expect("a tag ends"), "\"")
        }
    };
    (end..end, format!(" {name}={quote}{value}{quote}"))
}
