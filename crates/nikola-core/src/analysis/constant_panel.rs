//! Panels that are only copied out of a constant array, as a model's weights are.

use super::unchecked;
use crate::ir::{Data, Def, Function, OpKind, ValueId};
use nikola_lang::table::Run;
use std::sync::Arc;

/// The element at `start + turn * turn.stride + column * column.stride`, which is always in range.
#[derive(PartialEq, Eq, Hash)]
pub struct ConstantPanel<'f> {
    data: &'f Arc<Data>,
    start: usize,
    turn: Course,
    column: Course,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Course {
    count: usize,
    stride: usize,
}

impl<'f> ConstantPanel<'f> {
    /// `value`, if it is such a load by the loop indices `turn` and `column`.
    pub fn of(
        function: &'f Function,
        value: ValueId,
        turn: ValueId,
        column: ValueId,
    ) -> Option<Self> {
        let known = |value| {
            usize::try_from(function.as_constant(unchecked(function, value))?.as_int()).ok()
        };
        let course = |index| match function.def(index) {
            Def::Index { extent } => Some(Course { count: known(extent)?, stride: 0 }),
            _ => None,
        };
        let load = function.producer(value).filter(|op| op.kind == OpKind::Load)?;
        let shaped = function.producer(load.operands[0]).filter(|op| op.kind == OpKind::Reshape)?;
        let OpKind::Data(data) = &function.producer(shaped.operands[0])?.kind else { return None };

        let mut panel = Self { data, start: 0, turn: course(turn)?, column: course(column)? };
        let mut stride = 1usize;
        for (&index, &extent) in load.operands[1..].iter().zip(&shaped.operands[1..]).rev() {
            let (extent, outer) = (known(extent)?, stride.checked_mul(known(extent)?)?);
            let course = match index {
                _ if index == turn => Some(&mut panel.turn),
                _ if index == column => Some(&mut panel.column),
                _ => None,
            };
            match course {
                // An index on two axes could make the panels much larger than the array.
                Some(course) if course.count <= extent && course.stride == 0 => {
                    course.stride = stride
                }
                Some(_) => return None,
                None => {
                    let fixed = function.as_constant(index).and_then(|_| known(index));
                    panel.start += stride * fixed.filter(|&index| index < extent)?;
                }
            }
            stride = outer;
        }
        let is_whole = stride == data.elements().len() && stride > 0;
        (is_whole && panel.turn.stride > 0 && panel.column.stride > 0).then_some(panel)
    }

    pub fn turns(&self) -> usize {
        self.turn.count
    }

    /// The panel of each tile in turn, which has `width` columns side by side.
    pub fn packed(&self, width: usize) -> Data {
        let (turns, columns) = (self.turn.count, self.column.count);
        let rows = columns.div_ceil(width) * turns;
        let run = |row: usize| {
            let (left, turn) = (row / turns * width, row % turns);
            let from = self.start + turn * self.turn.stride + left * self.column.stride;
            Run {
                from,
                stride: self.column.stride,
                to: row * width,
                count: width.min(columns - left),
            }
        };
        self.data.rearranged(rows * width, (0..rows).map(run))
    }
}
