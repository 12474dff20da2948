//! The prefixes of a group of elements: in the canonical order, or in any.

use super::accumulate::Regroupable;
use super::columns::Columns;
use super::tree::{Stack, combine};
use crate::ir::RegionId;
use crate::kernel::{Expr, Var, Writer, call};
use crate::lower::Lowerer;
use crate::lower::lanes::{Form, Group, Lanes};
use crate::lower::sweep::Sweep;

/// The level at which a run of prefixes keeps the one that it started from. No count reaches it.
const START: usize = 62;

/// The reduction of all that has come so far.
#[derive(Clone)]
pub struct Prefixes {
    stack: Stack,
    /// At each level of the stack, the prefix that ends with that block.
    through: Columns,
    pub current: Vec<Lanes>,
    /// In a task, its level, and the prefix at its end, which belongs to the tree over the tasks.
    pub ending: Option<(Var, Columns, Expr)>,
}

impl Prefixes {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, operator: RegionId, start: &[Lanes]) -> Self {
        let types: Vec<_> = start.iter().map(|field| field.ty).collect();
        let through = Columns::table(code, "through", &types, START + 1, sweep.op.site);
        through.set(code, START, start);
        Self {
            stack: Stack::new(code, operator, &types, sweep.op.site),
            through,
            current: code.variables(start),
            ending: None,
        }
    }

    /// Takes in the block of `2^level` elements that comes after `done` others.
    pub fn push(&self, code: &mut Lowerer, block: &[Lanes], done: Expr, level: impl Into<Expr>) {
        let (merged, level) = self.stack.push(code, block, done.clone(), level);
        code.in_group(Group::SCALAR, |code| {
            let extend = |code: &mut Lowerer| {
                let earlier = (done >> level << level) | call("power_of_two", &[], [START.into()]);
                let before = self.through.get(code, call("low_bit", &[], [earlier]));
                let longer = combine(code, self.stack.operator, &before, &merged);
                code.set_all_lanes(&self.current, &longer);
            };
            match &self.ending {
                None => extend(code),
                Some((top, starts, next)) => code.either(level.lt(*top), extend, |code| {
                    let last = starts.get(code, next);
                    code.set_all_lanes(&self.current, &last);
                }),
            }
            self.through.set(code, level, &self.current);
        });
    }

    /// The exclusive and the inclusive prefixes of a full group: up its tree, and down again.
    pub fn scan_group(
        &self,
        code: &mut Lowerer,
        elements: &[Lanes],
        done: Expr,
    ) -> [Vec<Lanes>; 2] {
        let (lanes, operator) = (code.group.lanes, self.stack.operator);
        let (mut nodes, mut lefts) = (elements.to_vec(), Vec::new());
        for count in (0..lanes.ilog2()).rev().map(|level| 1 << level) {
            let [left, right] = code.in_group(Group::full(2 * count), |code| {
                [0, 1].map(|side| {
                    let picks: Vec<_> = (0..count).map(|pair| 2 * pair + side).collect();
                    nodes.iter().map(|field| code.pick_lanes(field, &picks)).collect::<Vec<_>>()
                })
            });
            nodes =
                code.in_group(Group::full(count), |code| combine(code, operator, &left, &right));
            lefts.push((count, left));
        }
        let mut before = code.in_group(Group::SCALAR, |code| code.variables(&self.current));
        self.push(code, &nodes, done, lanes.ilog2() as usize);
        let mut after = self.current.clone();
        for (count, left) in lefts.into_iter().rev() {
            code.in_group(Group::full(count), |code| {
                let middle = combine(code, operator, &before, &left);
                let mut zip = |evens: &[Lanes], odds: &[Lanes]| {
                    evens.iter().zip(odds).map(|(a, b)| code.zip_lanes(a, b)).collect()
                };
                (before, after) = (zip(&before, &middle), zip(&middle, &after));
            });
        }
        [before, after]
    }
}

/// The reduction of all that has come so far, by an operator that may be regrouped.
pub struct Running {
    pub operator: Regroupable,
    pub total: Lanes,
}

impl Running {
    /// The exclusive and the inclusive prefixes of a group.
    pub fn scan_group(&self, code: &mut Lowerer, elements: &Lanes) -> [Lanes; 2] {
        let (Regroupable { op, identity }, ty) = (&self.operator, elements.ty);
        if code.group.lanes == 1 {
            let before = code.name_uniform(ty, self.total.scalar());
            let after = code.apply(*op, &[before.clone(), elements.clone()]);
            code.set_lanes(&self.total, &after);
            return [before, after];
        }
        let elements = match code.group.mask.clone() {
            Some(mask) => code.select(&mask, elements, identity),
            None => elements.clone(),
        };
        let (parts, each) = (code.parts(&elements, ty), code.per_vector(ty).min(code.group.lanes));
        let mut prefixes = [Vec::new(), Vec::new()];
        code.in_group(Group::full(each), |code| {
            let mut carry = self.total.clone();
            for part in parts {
                let part = code.name_parts(ty, ty, vec![part]);
                let own = self.scan_vector(code, part);
                let after = code.apply(*op, &[carry.clone(), own.clone()]);
                let before = shuffled(code, &after, &carry, |lane| lane.checked_sub(1));
                let whole = shuffled(code, &own, identity, |_| Some(each - 1));
                carry = code.apply(*op, &[carry, whole]);
                for (prefixes, part) in prefixes.iter_mut().zip([before, after]) {
                    let Form::Varying(vectors) = part.form else { unreachable!("it is a vector") };
                    prefixes.extend(vectors);
                }
            }
            code.set_lanes(&self.total, &Lanes::uniform(ty, code.lane(&carry, 0)));
        });
        prefixes.map(|parts| Lanes { ty, form: Form::Varying(parts) })
    }

    /// It doubles its reach at each step: within 16 bytes by shifts, which are cheap, and then by
    /// giving each half the total of the half before it.
    fn scan_vector(&self, code: &mut Lowerer, mut part: Lanes) -> Lanes {
        let chunk = 16 / part.ty.size();
        for reach in (0..code.group.lanes.ilog2()).map(|level| 1 << level) {
            let earlier =
                shuffled(code, &part, &self.operator.identity, |lane| match reach < chunk {
                    true => (lane % chunk >= reach).then(|| lane - reach),
                    false => (lane & reach != 0).then(|| lane / reach * reach - 1),
                });
            part = code.apply(self.operator.op, &[earlier, part]);
        }
        part
    }
}

/// The vector whose lanes are those that `pick` names in `from`, or else those of `otherwise`, which
/// are all alike.
fn shuffled(
    code: &mut Lowerer,
    from: &Lanes,
    otherwise: &Lanes,
    pick: impl Fn(usize) -> Option<usize>,
) -> Lanes {
    let (ty, each) = (from.ty, code.per_vector(from.ty));
    let pair = [from, otherwise].map(|value| code.parts(value, ty).remove(0));
    let used = |lane| lane % code.group.lanes;
    let lanes = (0..each).map(|lane| pick(used(lane)).unwrap_or(each + used(lane))).collect();
    code.name_parts(ty, ty, vec![Expr::Shuffle(ty, Box::new(pair), lanes)])
}
