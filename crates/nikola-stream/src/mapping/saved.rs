//! The saved graph: an outline as XML, with its programs and its measurement if it has them.

use super::units;
use super::xml::{self, Element, Place, Source, Writer};
use crate::outline::{ActorFigures, EdgeFigures, FilterOutline, Measurement, Outline, Part, Split};
use crate::outline::{Program, SavedProgram, SavedState};
use nikola_lang::{Error, ErrorKind, Result};
use std::path::Path;
use std::sync::Arc;

const MAX_BYTES: usize = 64 << 20;
const PARTS: [&str; 3] = ["filter", "pipeline", "splitjoin"];
const COUNTS: [&str; 6] =
    ["takes", "gives", "look_back", "input_bytes", "output_bytes", "state_bytes"];

impl Outline {
    /// Reads a saved graph.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let source = Source::open(path.as_ref(), MAX_BYTES)?;
        let top = xml::parse(&source)?;
        let graph = match &top[..] {
            [graph] if graph.tag == "graph" => graph,
            _ => {
                return Err(Place::new(&source, 0)
                    .error("this is not a saved graph, which is one <graph> element"));
            }
        };
        graph.required("version", units::text)?;
        graph.check_version()?;
        graph.allow(&["version"], &[&PARTS[..], &["run"]].concat())?;
        let (runs, parts): (Vec<_>, Vec<_>) =
            graph.children.iter().partition(|child| child.tag == "run");
        let ([root], [] | [_]) = (&parts[..], &runs[..]) else {
            return Err(graph.place.error("a <graph> holds one part, and at most one <run>"));
        };
        let mut programs = Vec::new();
        let outline = Self::new(read_part(root, &mut programs)?)
            .map_err(|error| error.at(root.place.site()))?;
        let outline =
            outline.with_programs(programs.into_iter().collect::<Option<_>>().unwrap_or_default());
        match runs.first() {
            Some(run) => {
                outline.with_measurement(read_run(run)?).map_err(|error| error.at(run.place.site()))
            }
            None => Ok(outline),
        }
    }

    /// Saves it, with its filters' programs and its measurement, for `nikola map` or [`open`](Self::open).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        xml::replace_file(path.as_ref(), self.to_text()?.as_bytes())
    }

    /// What [`save`](Self::save) writes.
    #[doc(hidden)]
    pub fn to_text(&self) -> Result<String> {
        let mut writer = Writer::default();
        writer.open("graph", &[("version", "1".into())]);
        write_part(&mut writer, self.root(), &mut self.programs().iter());
        if let Some(run) = self.measurement() {
            writer.open("run", &[("seconds", run.seconds.to_string())]);
            for (actor, ActorFigures { seconds, firings }) in self.actors().iter().zip(&run.actors)
            {
                let figures = [
                    ("name", actor.name.clone()),
                    ("seconds", seconds.to_string()),
                    ("firings", firings.to_string()),
                ];
                writer.empty("actor", &figures);
            }
            for EdgeFigures { seconds, bytes } in &run.edges {
                writer.empty(
                    "edge",
                    &[("seconds", seconds.to_string()), ("bytes", bytes.to_string())],
                );
            }
            writer.close();
        }
        writer.close();
        let text = writer.finish();
        if text.len() > MAX_BYTES {
            let message = format!(
                "the saved graph would be larger than the limit of {} MiB",
                MAX_BYTES >> 20
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(text)
    }
}

fn write_part<'a>(
    writer: &mut Writer,
    part: &Part,
    programs: &mut impl Iterator<Item = &'a Program>,
) {
    let inside = match part {
        Part::Filter(filter) => return write_filter(writer, filter, programs.next()),
        Part::Pipeline { name, parts } => {
            writer.open("pipeline", name.clone().map(|name| ("name", name)).as_slice());
            parts
        }
        Part::SplitJoin { split, branches, join } => {
            let split = match split {
                Split::Duplicate => "duplicate".into(),
                Split::RoundRobin(weights) => spaced(weights),
            };
            writer.open("splitjoin", &[("split", split), ("join", spaced(join))]);
            branches
        }
    };
    inside.iter().for_each(|part| write_part(writer, part, programs));
    writer.close();
}

fn write_filter(writer: &mut Writer, filter: &FilterOutline, program: Option<&Program>) {
    let FilterOutline { takes, gives, look_back, input_bytes, output_bytes, state_bytes, .. } =
        filter;
    let counts =
        [takes, gives, look_back, input_bytes, output_bytes, state_bytes].map(usize::to_string);
    let mut attributes = vec![("name", filter.name.clone())];
    attributes.extend(COUNTS.into_iter().zip(counts));
    attributes.extend([
        ("floats", filter.floats.to_string()),
        ("operations", filter.operations.to_string()),
    ]);
    attributes.extend(filter.block.clone().map(|block| ("block", block)));
    let Some(program) = program.map(Program::saved) else {
        return writer.empty("filter", &attributes);
    };
    writer.open("filter", &attributes);
    for SavedState { shape, bytes } in &program.state {
        let digits = bytes
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 15])
            .map(|digit| b"0123456789abcdef"[digit as usize]);
        writer.text(
            "state",
            &[("shape", spaced(shape))],
            &digits.map(char::from).collect::<String>(),
        );
    }
    writer.text("program", &[], &format!("\n{}", program.text));
    writer.close();
}

fn spaced(numbers: &[usize]) -> String {
    numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
}

fn numbers(value: &str) -> Result<Vec<usize>, String> {
    let numbers = value.split_whitespace().map(units::whole).collect::<Result<_, _>>();
    numbers.map_err(|_| "but must be whole numbers with spaces between them".into())
}

fn count(value: &str) -> Result<u64, String> {
    value.parse().map_err(|_| "but must be a whole number".into())
}

/// Reads a part, and adds each of its filters' programs.
fn read_part(element: &Element, programs: &mut Vec<Option<Program>>) -> Result<Part> {
    if element.tag == "filter" {
        element.allow(
            &[&["name", "floats", "operations", "block"], &COUNTS[..]].concat(),
            &["program", "state"],
        )?;
        programs.push(read_program(element)?);
        let whole = |name| Ok::<_, Error>(element.required(name, count)?.value as usize);
        return Ok(Part::Filter(FilterOutline {
            name: element.required("name", units::text)?.value,
            takes: whole("takes")?,
            gives: whole("gives")?,
            look_back: whole("look_back")?,
            input_bytes: whole("input_bytes")?,
            output_bytes: whole("output_bytes")?,
            state_bytes: whole("state_bytes")?,
            floats: element.required("floats", units::truth)?.value,
            operations: element.required("operations", estimate)?.value,
            block: element.value("block", units::text)?,
        }));
    }
    element
        .allow(if element.tag == "pipeline" { &["name"] } else { &["split", "join"] }, &PARTS)?;
    let parts =
        element.children.iter().map(|child| read_part(child, programs)).collect::<Result<_>>()?;
    if element.tag == "pipeline" {
        return Ok(Part::Pipeline { name: element.value("name", units::text)?, parts });
    }
    let split = |value: &str| {
        if value == "duplicate" {
            Ok(Split::Duplicate)
        } else {
            numbers(value).map(Split::RoundRobin)
        }
    };
    let (split, join) =
        (element.required("split", split)?.value, element.required("join", numbers)?.value);
    Ok(Part::SplitJoin { split, branches: parts, join })
}

/// Nested loops of unknown lengths make estimates far larger than any figure that users type.
fn estimate(value: &str) -> Result<f64, String> {
    let number = value.parse().ok().filter(|number| (0.0..1e30).contains(number));
    number.ok_or_else(|| "but must be a number that is not negative".into())
}

fn read_program(filter: &Element) -> Result<Option<Program>> {
    let (mut found, mut state) = (None, Vec::new());
    for child in &filter.children {
        let bare = Element { text: None, ..child.clone() };
        bare.allow(if child.tag == "state" { &["shape"] } else { &[] }, &[])?;
        let (text, start) =
            child.text.as_ref().map_or(("", &child.place), |(text, start)| (text, start));
        if child.tag == "program" {
            if found.replace((text.trim_start().to_owned(), start.site())).is_some() {
                return Err(child.place.error("a filter has only one <program>"));
            }
            continue;
        }
        let digits: Option<Vec<_>> =
            text.split_whitespace().flat_map(str::chars).map(|c| c.to_digit(16)).collect();
        let Some((pairs, [])) = digits.as_ref().map(|digits| digits.as_chunks()) else {
            return Err(child.place.error("a <state> holds pairs of hexadecimal digits"));
        };
        let bytes = pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect();
        state.push(SavedState { shape: child.value("shape", numbers)?.unwrap_or_default(), bytes });
    }
    Ok(found.map(|(text, site)| Program::Saved(Arc::new(SavedProgram { text, state }), site)))
}

fn read_run(run: &Element) -> Result<Measurement> {
    run.allow(&["seconds"], &["actor", "edge"])?;
    let seconds =
        |element: &Element| Ok::<_, Error>(element.required("seconds", units::number)?.value);
    let mut measurement = Measurement::new(seconds(run)?);
    for child in &run.children {
        if child.tag == "actor" {
            child.allow(&["name", "seconds", "firings"], &[])?;
            let firings = child.required("firings", count)?.value;
            measurement.actors.push(ActorFigures { seconds: seconds(child)?, firings });
        } else {
            child.allow(&["seconds", "bytes"], &[])?;
            let bytes = child.required("bytes", count)?.value;
            measurement.edges.push(EdgeFigures { seconds: seconds(child)?, bytes });
        }
    }
    Ok(measurement)
}
