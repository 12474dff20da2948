//! Warns of an operator that is plainly not associative. Its result is still the same on every
//! target, but it is hardly the one that its writer meant.

use super::data::Datum;
use super::machine::{Data, Machine};
use crate::ir::{Constant, Op, OpKind, RegionId};

/// How many of the leading elements are tried, three neighbours at a time.
const SAMPLE: usize = 64;
/// Floats may differ by this share of the largest number in play. Rounding comes nowhere near it.
const TOLERANCE: f64 = 1e-3;

#[derive(Default)]
pub struct Auditor {
    seen: Vec<Data>,
}

fn show(element: &[Datum]) -> String {
    let fields: Vec<_> = element.iter().map(Datum::to_string).collect();
    if let [field] = &fields[..] { field.clone() } else { format!("({})", fields.join(", ")) }
}

impl Auditor {
    pub fn see(
        &mut self,
        machine: &mut Machine,
        sweep: &Op,
        operator: RegionId,
        element: &[Datum],
    ) {
        if machine.log.is_none()
            || self.seen.len() == SAMPLE
            || machine.reported.contains(&sweep.site)
        {
            return;
        }
        self.seen.push(element.into());
        let [.., a, b, c] = &self.seen[..] else { return };
        // A loop might never end on operands that the program itself does not give it.
        let mut has_loop = false;
        machine.function.walk(operator, &mut |_, op| {
            has_loop |= matches!(op.kind, OpKind::While | OpKind::For | OpKind::Sweep { .. })
        });
        if has_loop {
            return;
        }
        let outside = (machine.saw_failure, machine.log.take());
        let (ab, bc) = (machine.combine(operator, a, b), machine.combine(operator, b, c));
        let (left, right) = (machine.combine(operator, &ab, c), machine.combine(operator, a, &bc));
        (machine.saw_failure, machine.log) = outside;
        if plainly_differ(&left, &right, [a, b, c, &ab, &bc]) {
            machine.reported.insert(sweep.site);
            let [a, b, c, left, right] = [a, b, c, &left, &right].map(|element| show(element));
            machine.tell(
                sweep.site,
                format_args!(
                    "warning: this operator is not associative: for a = {a}, b = {b} and c = {c}, op(op(a, b), c) is {left} \
                     but op(a, op(b, c)) is {right}. `reduce` and `scan` group as a tree; to go left to right, use `fold` or `fold_map`"
                ),
            );
        }
    }
}

fn plainly_differ(left: &Data, right: &Data, others: [&Data; 5]) -> bool {
    let all = others.into_iter().chain([left, right]).flatten().map(|field| field.scalar().ok());
    let Some(all) = all.collect::<Option<Vec<Constant>>>() else { return false };
    let sizes =
        || all.iter().filter(|value| value.ty().is_float()).map(|value| value.as_float().abs());
    let slack = TOLERANCE * sizes().fold(f64::from(f32::MIN_POSITIVE), f64::max);
    let (left, right) = all[all.len() - 2 * left.len()..].split_at(left.len());
    let differs = |(x, y): (&Constant, &Constant)| {
        if x.ty().is_float() { (x.as_float() - y.as_float()).abs() > slack } else { x != y }
    };
    sizes().all(f64::is_finite) && left.iter().zip(right).any(differs)
}
