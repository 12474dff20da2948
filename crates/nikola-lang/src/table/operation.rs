//! The operations of a program, and the one statement of their type rules.

use super::{Check, MAX_RANK, ScalarOp, Type};
use std::ops::Range;

/// What an operation does. Its operands, regions and results are listed beside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OpKind {
    Scalar(ScalarOp),
    /// `ok, x, details…`: the scalar `x`, or a failure. A check lives as long as its use.
    Require(Check),
    /// `array`: its extent along this axis.
    Extent(usize),
    /// `array, indices…`: one element. It fails if an index is out of range.
    Load,
    /// `condition`, with a region for each outcome.
    If,
    /// `count, state…`, with a body `(index, state…) → state…`.
    For,
    /// `state…`, with a test `state… → bool` and a body `state… → state…`.
    While,
    /// The one parallel loop: `extents…, the sinks' operands…`, with a body `indices… → values…`
    /// and then the sinks' regions. The sinks take the values in turn, in row-major order.
    Sweep {
        rank: usize,
        sinks: Vec<Sink>,
    },
}

/// Where values of a sweep's body go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sink {
    /// Takes one scalar, and gives the array of them.
    Store,
    /// Takes `fields` scalars and as many seeds, and gives their reduction, in the canonical
    /// order, by a region `(left…, right…) → combined…`.
    Reduce { fields: usize },
}

/// Which of a sweep's body values, operands, regions and results belong to one sink.
#[derive(Clone, Debug)]
pub struct SinkLayout {
    pub sink: Sink,
    pub values: Range<usize>,
    pub operands: Range<usize>,
    pub regions: Range<usize>,
    pub results: Range<usize>,
}

/// The layout of each sink of a sweep.
pub fn sink_layouts(rank: usize, sinks: &[Sink]) -> impl Iterator<Item = SinkLayout> {
    let mut next = [0, rank, 1, 0];
    sinks.iter().map(move |&sink| {
        let counts = match sink {
            Sink::Store => [1, 0, 0, 1],
            Sink::Reduce { fields } => [fields, fields, 1, fields],
        };
        let [values, operands, regions, results] = std::array::from_fn(|list| {
            next[list] += counts[list];
            next[list] - counts[list]..next[list]
        });
        SinkLayout { sink, values, operands, regions, results }
    })
}

/// The types that a region takes and yields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub params: Vec<Type>,
    pub yields: Vec<Type>,
}

fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

fn expect(what: &str, found: &[Type], wanted: &[Type]) -> Result<(), String> {
    if found == wanted {
        return Ok(());
    }
    Err(format!("{what} must be {}, not {}", list(wanted), list(found)))
}

impl Signature {
    fn expect(&self, name: &str, params: &[Type], yields: &[Type]) -> Result<(), String> {
        if self.params == params && self.yields == yields {
            return Ok(());
        }
        expect(&format!("the parameters of {name}"), &self.params, params)?;
        expect(&format!("what {name} yields"), &self.yields, yields)
    }
}

impl OpKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Scalar(op) => op.name(),
            Self::Require(_) => "require",
            Self::Extent(_) => "extent",
            Self::Load => "load",
            Self::If => "if",
            Self::For => "for",
            Self::While => "while",
            Self::Sweep { .. } => "sweep",
        }
    }

    /// How many leading parameters of its region number `region` are indices. Each runs from 0 up
    /// to the operand in the same position.
    pub fn index_count(&self, region: usize) -> usize {
        match (self, region) {
            (Self::Sweep { rank, .. }, 0) => *rank,
            (Self::For, 0) => 1,
            _ => 0,
        }
    }

    /// The types of the results, or what is wrong with the operands and regions.
    pub fn result_types(
        &self,
        operands: &[Type],
        regions: &[Signature],
    ) -> Result<Vec<Type>, String> {
        let refuse = || format!("`{}` does not take {}", self.name(), list(operands));
        let indices = |types: &[Type]| types.iter().all(|&ty| ty == Type::INDEX);
        match (self, operands, regions) {
            (Self::Scalar(op), _, []) => Ok(vec![op.result_type(operands).ok_or_else(refuse)?]),
            (Self::Require(check), [Type::BOOL, value, details @ ..], [])
                if !value.is_array() && indices(details) && check.takes(details.len()) =>
            {
                Ok(vec![*value])
            }
            (Self::Extent(axis), [array], []) if *axis < array.rank() => Ok(vec![Type::INDEX]),
            (Self::Load, [array, at @ ..], [])
                if array.is_array() && at.len() == array.rank() && indices(at) =>
            {
                Ok(vec![array.scalar.into()])
            }
            (Self::If, [Type::BOOL], [yes, no]) => {
                yes.expect("a branch", &[], &yes.yields)?;
                no.expect("the `else` branch", &[], &yes.yields)?;
                Ok(yes.yields.clone())
            }
            (Self::For, [Type::INDEX, state @ ..], [body]) => {
                body.expect("the loop's body", operands, state)?;
                Ok(state.to_vec())
            }
            (Self::While, state, [test, body]) => {
                test.expect("the loop's test", state, &[Type::BOOL])?;
                body.expect("the loop's body", state, state)?;
                Ok(state.to_vec())
            }
            (Self::Sweep { rank, sinks }, _, [_, ..])
                if (1..=MAX_RANK).contains(rank) && operands.get(..*rank).is_some_and(indices) =>
            {
                sweep_types(*rank, sinks, operands, regions)
            }
            _ => Err(refuse()),
        }
    }
}

fn sweep_types(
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
    if body.yields.iter().any(|ty| ty.is_array()) {
        return Err(format!("a sweep yields scalars, not {}", list(&body.yields)));
    }
    let mut results = Vec::new();
    for layout in sink_layouts(rank, sinks) {
        let values = &body.yields[layout.values];
        match layout.sink {
            Sink::Store => results.push(Type::new(values[0].scalar, rank)),
            Sink::Reduce { fields: 0 } => return Err("a reduction needs a value".into()),
            Sink::Reduce { .. } => {
                expect("the reduction's seeds", &operands[layout.operands], values)?;
                regions[layout.regions.start].expect("the operator", &values.repeat(2), values)?;
                results.extend(values);
            }
        }
    }
    Ok(results)
}
