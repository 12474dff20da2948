//! Cuts a product's loop over a few rows into a loop for each. A convolution finds its taps as the
//! quotient and the remainder of its turn; then the first is a constant, and the second an index.

use crate::analysis::is_straight;
use crate::ir::{Constant, Copier, Function, Map, Op, OpId, OpKind, Rewrite, ScalarOp, ValueId};

/// Each row is written out, and needs panels of its own.
pub const MAX_ROWS: i64 = 8;

#[derive(Clone, Copy)]
struct Rows {
    count: i64,
    length: i64,
}

pub fn cut_loops(function: &Function) -> Option<Function> {
    let mut loops = Map::default();
    function.walk(Function::BODY, &mut |_, sweep| {
        if sweep.is_sweep() && sweep.extents().len() > 1 {
            let ops = function[sweep.regions[0]].ops.iter();
            loops.extend(ops.filter_map(|&id| Some((id, rows_of(function, &function[id])?))));
        }
    });
    (!loops.is_empty()).then(|| Cutter { copier: Copier::new(function), loops }.run())
}

/// The constant that `op` divides `turn` by, and whether it gives the quotient.
fn division(function: &Function, op: &Op, turn: ValueId) -> Option<(i64, bool)> {
    let (OpKind::Scalar(kind @ (ScalarOp::Div | ScalarOp::Rem)), &[dividend, divisor]) =
        (&op.kind, &op.operands[..])
    else {
        return None;
    };
    let divisor = function.as_constant(divisor).filter(|_| dividend == turn)?;
    Some((divisor.as_int() as i64, *kind == ScalarOp::Div))
}

/// The rows of a short loop on scalars, if it uses its index only to divide that by their length.
fn rows_of(function: &Function, op: &Op) -> Option<Rows> {
    let is_plain =
        op.kind == OpKind::For && op.results().all(|state| !function.ty(state).is_array());
    (is_plain && is_straight(function, op.regions[0])).then_some(())?;
    let (body, turns) =
        (&function[op.regions[0]], function.as_constant(op.operands[0])?.as_int() as i64);
    let divisions =
        body.ops.iter().filter_map(|&id| division(function, &function[id], body.params[0]));
    let lengths: Vec<_> = divisions.map(|(length, _)| length).collect();
    let mut uses = 0;
    function.walk_uses(op, &mut |used| uses += usize::from(used == body.params[0]));
    let length = *lengths.first().filter(|&&length| length > 0 && turns % length == 0)?;
    let is_even = uses == lengths.len() && lengths.iter().all(|&other| other == length);
    (is_even && (1..=MAX_ROWS).contains(&(turns / length)))
        .then_some(Rows { count: turns / length, length })
}

struct Cutter<'f> {
    copier: Copier<'f>,
    loops: Map<OpId, Rows>,
}

impl<'f> Rewrite<'f> for Cutter<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let Some(&Rows { count, length }) = self.loops.get(&id) else { return self.copy_op(id) };
        let (source, op) = (self.copier.source, &self.copier.source[id]);
        let (body, turn) = (op.regions[0], source[op.regions[0]].params[0]);
        let length = self.copier.out.function.constant(Constant::index(length));
        let mut state = self.copier.images(&op.operands[1..]);
        for row in 0..count {
            self.copier.begin(body, &[length]);
            let parts =
                [self.copier.image(turn), self.copier.out.function.constant(Constant::index(row))];
            for &inner in &source[body].ops {
                match division(source, &source[inner], turn) {
                    Some((_, is_quotient)) => self
                        .copier
                        .bind(source[inner].results(), &[parts[usize::from(is_quotient)]]),
                    None => self.copy_op(inner),
                }
            }
            let region = self.copier.end(body);
            state = self.copier.out.add(
                OpKind::For,
                &[&[length], &state[..]].concat(),
                &[region],
                op.site,
            );
        }
        self.copier.bind(op.results(), &state);
    }
}
