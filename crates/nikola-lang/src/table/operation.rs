//! The operations of a program, and the one statement of their type rules.

use super::sink::sweep_types;
use super::{Check, Data, MAX_RANK, ScalarOp, Sink, Type, sink_layouts};
use std::sync::Arc;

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
    /// `array, extents…`: the same memory under another shape. It fails unless that has as many
    /// elements.
    Reshape,
    /// `keys`, unsigned and of rank 1: those in ascending order, or with `order`, the index that
    /// each came from. It is stable.
    Sort {
        order: bool,
    },
    /// A constant array of rank 1.
    Data(Arc<Data>),
    /// `x`: itself. The interpreter prints it under this label.
    Print(Arc<String>),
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
        sinks: Arc<[Sink]>,
    },
}
crate::packed!(enum OpKind {
    Scalar(op), Require(check), Extent(axis), Load, Reshape, Sort { order }, Data(data),
    Print(label), If, For, While, Sweep { rank, sinks },
});

/// The types that a region takes and yields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub params: Vec<Type>,
    pub yields: Vec<Type>,
}

pub(super) fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

pub(super) fn expect(what: &str, found: &[Type], wanted: &[Type]) -> Result<(), String> {
    if found == wanted {
        return Ok(());
    }
    Err(format!("{what} must be {}, not {}", list(wanted), list(found)))
}

impl Signature {
    pub(super) fn expect(
        &self,
        name: &str,
        params: &[Type],
        yields: &[Type],
    ) -> Result<(), String> {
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
            Self::Reshape => "reshape",
            Self::Sort { order: false } => "sort",
            Self::Sort { order: true } => "argsort",
            Self::Data(_) => "data",
            Self::Print(_) => "print",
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

    /// Which operand is the extent along `axis` of the array that is result number `result`, where
    /// one is. That extent stands even if the array's elements fail.
    pub fn extent_operand(&self, result: usize, axis: usize) -> Option<usize> {
        let (rank, sinks) = match self {
            Self::Reshape => return Some(1 + axis),
            Self::Sweep { rank, sinks } => (*rank, sinks),
            _ => return None,
        };
        let layout = sink_layouts(rank, sinks).find(|layout| layout.results.contains(&result))?;
        match layout.sink {
            // The shape of a row is only known once every row has been seen to have it.
            Sink::Rows { .. } if axis >= rank => None,
            Sink::Store | Sink::Rows { .. } | Sink::Scan { .. } => Some(axis),
            _ => None,
        }
    }

    /// The types of the results, or what is wrong with the operands and regions.
    pub fn result_types(
        &self,
        operands: &[Type],
        regions: &[Signature],
    ) -> Result<Vec<Type>, String> {
        let refuse = || {
            let what = match self {
                Self::Scalar(ScalarOp::Cast(to) | ScalarOp::Bitcast(to)) => format!(" to {to}"),
                Self::Extent(axis) => format!(" of axis {axis}"),
                _ => String::new(),
            };
            format!("`{}`{what} does not take {}", self.name(), list(operands))
        };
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
            (Self::Reshape, [array, shape @ ..], [])
                if array.is_array() && (1..=MAX_RANK).contains(&shape.len()) && indices(shape) =>
            {
                Ok(vec![Type::new(array.scalar, shape.len())])
            }
            (Self::Sort { order }, [keys], []) if *keys == Type::new(keys.scalar.unsigned(), 1) => {
                Ok(vec![if *order { Type::new(Type::INDEX.scalar, 1) } else { *keys }])
            }
            (Self::Data(data), [], []) => Ok(vec![Type::new(data.ty(), 1)]),
            (Self::Print(_), [value], []) => Ok(vec![*value]),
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
