//! Loads `layout.json`. What follows from other fields is worked out again, and must agree.

use super::{Constant, Layout, Parameter, Record, VERSION, constants};
use crate::card::{Card, Map};
use crate::fault::{Cause, Fault};
use crate::json::reading::{Node, parse};
use crate::kernel::Place;
use crate::names::is_word;
use nikola_core::ir::{Check, MAX_RANK, ScalarType, Site, Type};
use nikola_lang::Result;

/// More than any card holds, and so little that no sum of sizes overflows.
const MAX_SIZE: u64 = 1 << 40;
const MAX_CONSTANTS: usize = 1 << 16;
/// Two shapes.
const MAX_DETAILS: u64 = 2 * MAX_RANK as u64;

impl Layout {
    pub fn from_json(text: &str) -> Result<Self> {
        parse("the layout", text, |root| {
            let layout = layout(&root)?;
            root.agree_with(&layout.json())?;
            Ok(layout)
        })
    }
}

fn layout(root: &Node) -> Result<Layout> {
    let version = root.field("version")?;
    if version.number(u64::MAX)? != VERSION {
        return Err(version.unlike(&format!("{VERSION}, the only one that this nikola reads")));
    }
    let top = root.field("top")?;
    let weight_lines = root.field("map")?.field("weight_lines")?.number(MAX_SIZE)?;
    let map = Map::new(card(&root.field("card")?)?, weight_lines);
    let listed = root.field("constants")?;
    let constants = listed.list(constant)?;
    if constants.len() > MAX_CONSTANTS {
        return Err(listed.unlike(&format!("a list of at most {MAX_CONSTANTS}")));
    }
    let results = root.field("results")?.list(ty)?;
    let mut next_result = 0;
    Ok(Layout {
        top: Some(top.text()?).filter(|top| is_word(top)).ok_or_else(|| top.unlike("a name"))?,
        modules: root.field("files")?.list(module)?.into_iter().skip(1).collect(),
        lanes: root.field("lanes")?.number(64)? as usize,
        map,
        compaction: constants::compact(&constants, &map).map_err(|why| listed.because(&why))?,
        constants,
        arguments: root.field("arguments")?.list(parameter)?,
        records: root.field("records")?.list(|node| record(node, &results, &mut next_result))?,
        results,
        faults: root.field("faults")?.list(fault)?,
    })
}

fn module(file: &Node) -> Result<String> {
    let name = file.text()?.strip_suffix(".v").map(String::from);
    name.ok_or_else(|| file.unlike("the name of a `.v` file"))
}

fn card(node: &Node) -> Result<Card> {
    let setting = |name| Ok(node.field(name)?.number(u32::MAX.into())? as usize);
    let card = Card::new()
        .with_channels(setting("channels")?)
        .with_beat_bytes(setting("beat_bytes")?)
        .with_granule_lines(setting("granule_lines")?)
        .with_channel_bytes(node.field("channel_bytes")?.number(u64::MAX)?);
    card.check().map(|()| card).map_err(|why| node.because(&why))
}

fn scalar(node: &Node) -> Result<ScalarType> {
    let name = node.field("type")?;
    ScalarType::named(&name.text()?).ok_or_else(|| name.unlike("a scalar type, such as \"f32\""))
}

fn ty(node: &Node) -> Result<Type> {
    Ok(Type::new(scalar(node)?, node.field("rank")?.number(MAX_RANK as u64)? as usize))
}

fn parameter(node: &Node) -> Result<Parameter> {
    Ok(Parameter { ty: ty(node)?, is_overwritten: node.field("is_overwritten")?.truth()? })
}

fn site(node: &Node) -> Result<Site> {
    let number = |name| Ok(node.field(name)?.number(u32::MAX.into())? as u32);
    let file = node.field("file")?.text()?.into();
    Ok(Site { file, line: number("line")?, column: number("column")? })
}

fn constant(node: &Node) -> Result<Constant> {
    let extents = node.field("shape")?;
    let shape = extents.list(|extent| extent.number(MAX_SIZE))?;
    let room = shape.iter().fold(1, |room: u64, &extent| room.saturating_mul(extent.max(1)));
    if !(1..=MAX_RANK).contains(&shape.len()) || room > MAX_SIZE {
        return Err(extents.unlike("the shape of an array that a card can hold"));
    }
    let place = match node.field("is_streamed")?.truth()? {
        false => Place::Logical { address: node.field("address")?.number(MAX_SIZE)? },
        true => Place::Streamed {
            first_line: node.field("first_line")?.number(MAX_SIZE)?,
            by_columns: node.field("by_columns")?.truth()?,
        },
    };
    Ok(Constant { ty: scalar(node)?, shape, site: site(node)?, place })
}

/// No earlier record has a result from `next` on.
fn record(node: &Node, types: &[Type], next: &mut usize) -> Result<Record> {
    let fields = node.field("fields")?;
    let numbers = fields.list(|field| field.field("result")?.number(u32::MAX.into()))?;
    let first = numbers.first().map_or(0, |&first| first as usize);
    let group = first..first + numbers.len();
    match types.get(group.clone()) {
        Some([head, rest @ ..])
            if first >= *next
                && head.is_array()
                && rest.iter().all(|ty| ty.rank() == head.rank()) =>
        {
            *next = group.end;
            Ok(Record::of(group, types))
        }
        _ => Err(fields.unlike("array results of one rank, which follow those of other records")),
    }
}

fn fault(node: &Node) -> Result<Fault> {
    let (name, count) = (node.field("cause")?, node.field("details")?);
    let mut cause = Cause::named(&name.text()?).ok_or_else(|| name.unlike("a known cause"))?;
    let small = |node: Node| Ok(node.number(MAX_RANK as u64)? as u8);
    match &mut cause {
        Cause::Check(Check::Assert(message)) => *message = node.field("message")?.text()?.into(),
        Cause::Check(Check::Index { axis }) => *axis = node.find("axis")?.map(small).transpose()?,
        Cause::Check(Check::Broadcast { rank }) => *rank = small(node.field("rank")?)?,
        _ => {}
    }
    let details = count.number(MAX_DETAILS)? as usize;
    if !cause.takes(details) {
        return Err(count.unlike(&format!("a count that `{}` can have", cause.name())));
    }
    let is_unguarded = node.find("is_unguarded")?.map_or(Ok(false), |flag| flag.truth())?;
    Ok(Fault { cause, details, site: site(node)?, is_unguarded })
}
