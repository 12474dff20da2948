//! The sinks of a sweep, and their type rules.

use super::operation::{expect, list};
use super::{MAX_RANK, Signature, Type};
use std::ops::Range;

/// `Bins` folds each aligned block of `2^BIN_BLOCK_LEVEL` inputs left to right.
pub const BIN_BLOCK_LEVEL: usize = 12;

/// Where values of a sweep's body go. An *operator* is a region `(left…, right…) → combined…`.
/// All but `Store`, `Rows`, `Reduce` and a lone `Bins` need a sweep of rank 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sink {
    /// Takes one scalar, and gives the array of them.
    Store,
    /// Takes an array, whose extents must be the sink's `rank` operands, and stacks them.
    Rows { rank: usize },
    /// Takes an array of rank 1, and lays them end to end. Its operand is the offset of each, and
    /// then of the end.
    Runs,
    /// Takes `fields` scalars, and gives their reduction in the canonical order, by an operator
    /// and from seeds.
    Reduce { fields: usize },
    /// As `Reduce`, but gives the array of the reductions of each prefix.
    Scan { fields: usize, inclusive: bool },
    /// Takes a `bool` and `fields` scalars, and gives the arrays of those for which it held.
    Compact { fields: usize },
    /// Takes an index and `fields` scalars, and gives its operands, which are arrays of rank 1,
    /// with those written in. The last write wins.
    Scatter { fields: usize },
    /// As `Scatter`, but an operator combines what goes to one place with what is there. In a sweep
    /// of rank 2, the arrays have rank 2, and each row goes to the row that its first key names.
    Bins { fields: usize },
}
crate::packed!(enum Sink {
    Store, Rows { rank }, Runs, Reduce { fields }, Scan { fields, inclusive }, Compact { fields },
    Scatter { fields }, Bins { fields },
});

/// Which of a sweep's body values, operands, regions and results belong to one sink.
#[derive(Clone, Debug)]
pub struct SinkLayout {
    pub sink: Sink,
    /// The value that says where the fields go, if the sink has one.
    pub key: Range<usize>,
    /// One value for each result.
    pub values: Range<usize>,
    pub operands: Range<usize>,
    pub regions: Range<usize>,
    pub results: Range<usize>,
}

impl Sink {
    /// The same sink with fewer fields. One that has no count of fields has just one.
    pub fn with_fields(mut self, count: usize) -> Self {
        use Sink::*;
        if let Reduce { fields }
        | Scan { fields, .. }
        | Compact { fields }
        | Scatter { fields }
        | Bins { fields } = &mut self
        {
            *fields = count;
        }
        self
    }

    /// Whether each field has an operand of its own: a seed, or a destination.
    pub fn has_operand_per_field(self) -> bool {
        matches!(
            self,
            Self::Reduce { .. } | Self::Scan { .. } | Self::Scatter { .. } | Self::Bins { .. }
        )
    }

    /// Whether it only puts each value in a place of its own.
    pub fn stores(self) -> bool {
        matches!(self, Self::Store | Self::Rows { .. } | Self::Runs)
    }

    /// Whether its results are its operands, changed.
    pub fn updates(self) -> bool {
        matches!(self, Self::Scatter { .. } | Self::Bins { .. })
    }

    /// How many keys, fields, operands and regions it has.
    fn counts(self) -> [usize; 4] {
        match self {
            Self::Store => [0, 1, 0, 0],
            Self::Rows { rank } => [0, 1, rank, 0],
            Self::Runs => [0, 1, 1, 0],
            Self::Reduce { fields } | Self::Scan { fields, .. } => [0, fields, fields, 1],
            Self::Compact { fields } => [1, fields, 0, 0],
            Self::Scatter { fields } => [1, fields, fields, 0],
            Self::Bins { fields } => [1, fields, fields, 1],
        }
    }

    /// How many of the body's values it takes.
    pub fn value_count(self) -> usize {
        self.counts()[0] + self.counts()[1]
    }
}

/// The layout of each sink of a sweep.
pub fn sink_layouts(rank: usize, sinks: &[Sink]) -> impl Iterator<Item = SinkLayout> {
    let [mut value, mut operand, mut region, mut result] = [0, rank, 1, 0];
    let take = |next: &mut usize, count: usize| {
        *next += count;
        *next - count..*next
    };
    sinks.iter().map(move |&sink| {
        let [keys, fields, operands, regions] = sink.counts();
        SinkLayout {
            sink,
            key: take(&mut value, keys),
            values: take(&mut value, fields),
            operands: take(&mut operand, operands),
            regions: take(&mut region, regions),
            results: take(&mut result, fields),
        }
    })
}

pub(super) fn sweep_types(
    rank: usize,
    sinks: &[Sink],
    operands: &[Type],
    regions: &[Signature],
) -> Result<Vec<Type>, String> {
    let body = &regions[0];
    expect("the sweep's indices", &body.params, &operands[..rank])?;
    let last = sink_layouts(rank, sinks).last().ok_or("a sweep needs a sink")?;
    if last.values.end != body.yields.len() {
        let (wanted, found) = (last.values.end, body.yields.len());
        return Err(format!("the sinks take {wanted} value(s), but the sweep yields {found}"));
    }
    if last.operands.end != operands.len() || last.regions.end != regions.len() {
        return Err("the sweep's operands and regions do not match its sinks".into());
    }
    let mut results = Vec::new();
    for SinkLayout { sink, key, values, operands: own, regions: operator, .. } in
        sink_layouts(rank, sinks)
    {
        let fields = &body.yields[values];
        let of_rank = |rank| fields.iter().map(|ty| Type::new(ty.scalar, rank)).collect::<Vec<_>>();
        let (field_rank, wanted_operands, result_rank) = match sink {
            _ if fields.is_empty() => return Err("a sink needs a value".into()),
            Sink::Store => (0, vec![], rank),
            Sink::Rows { rank: inner } if (1..=MAX_RANK - rank).contains(&inner) => {
                (inner, vec![Type::INDEX; inner], rank + inner)
            }
            Sink::Rows { .. } => {
                return Err(format!("`rows` stacks arrays into one of rank {MAX_RANK} at most"));
            }
            Sink::Reduce { .. } => (0, of_rank(0), 0),
            Sink::Bins { .. } if rank == 2 && sinks.len() == 1 => (0, of_rank(2), 2),
            _ if rank > 1 => {
                return Err("only `store`, `rows` and `reduce` take a sweep of rank above 1, and a lone `bins` one of rank 2".into());
            }
            Sink::Runs => (1, vec![Type::new(Type::INDEX.scalar, 1)], 1),
            Sink::Scan { .. } => (0, of_rank(0), 1),
            Sink::Compact { .. } => (0, vec![], 1),
            Sink::Scatter { .. } | Sink::Bins { .. } => (0, of_rank(1), 1),
        };
        if field_rank == 0 && fields.iter().any(|ty| ty.is_array()) {
            return Err(format!("a sweep yields scalars to this sink, not {}", list(fields)));
        }
        let wanted_key = if sink.updates() { Type::INDEX } else { Type::BOOL };
        expect("the sink's first value", &body.yields[key.clone()], &[wanted_key][..key.len()])?;
        expect("the sink's values", fields, &of_rank(field_rank))?;
        let name = if matches!(sink, Sink::Reduce { .. }) {
            "the reduction's seeds"
        } else {
            "the sink's operands"
        };
        expect(name, &operands[own], &wanted_operands)?;
        regions[operator]
            .iter()
            .try_for_each(|operator| operator.expect("the operator", &fields.repeat(2), fields))?;
        results.extend(of_rank(result_rank));
    }
    Ok(results)
}
