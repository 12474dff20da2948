//! When each array is last used. With that, an array is freed as soon as it is dead, and an update
//! that finds itself the only holder of its array works in place.
//!
//! A region holds the arrays that it makes. A loop's body also holds its state, and both arms of a
//! branch hold the arrays that die in it.

use crate::ir::{Function, Map, Op, OpId, OpKind, RegionId, ValueId, Values};

#[derive(Default)]
pub struct Lifetimes {
    unused: Map<RegionId, Values>,
    dead_after: Map<OpId, Values>,
    handed_to: Map<OpId, Values>,
    handed_out: Map<RegionId, Values>,
}

fn listed<K: std::hash::Hash + Eq>(lists: &Map<K, Values>, key: K) -> &[ValueId] {
    lists.get(&key).map_or(&[], |list| list)
}

impl Lifetimes {
    pub fn of(function: &Function) -> Self {
        let mut lifetimes = Self::default();
        lifetimes.region(function, Function::BODY, &[]);
        lifetimes
    }

    /// What `region` holds on entry, and never uses.
    pub fn unused(&self, region: RegionId) -> &[ValueId] {
        listed(&self.unused, region)
    }

    /// What to let go of once `op` has run.
    pub fn dead_after(&self, op: OpId) -> &[ValueId] {
        listed(&self.dead_after, op)
    }

    /// The operands that `op` takes over from its region, since nothing else will read them.
    pub fn handed_to(&self, op: OpId) -> &[ValueId] {
        listed(&self.handed_to, op)
    }

    /// The yields that `region` holds, and so passes on.
    pub fn handed_out(&self, region: RegionId) -> &[ValueId] {
        listed(&self.handed_out, region)
    }

    fn region(&mut self, function: &Function, id: RegionId, held: &[ValueId]) {
        let region = &function[id];
        let is_array = |value: &ValueId| function.ty(*value).is_array();
        let mut last_users: Map<ValueId, Option<OpId>> =
            held.iter().map(|&array| (array, None)).collect();
        for &op in &region.ops {
            if !last_users.is_empty() {
                function.walk_uses(&function[op], &mut |used| {
                    _ = last_users.entry(used).and_modify(|last| *last = Some(op))
                });
            }
            last_users
                .extend(function[op].results().filter(is_array).map(|array| (array, Some(op))));
        }
        for &array in region.yields.iter().filter(|array| last_users.remove(array).is_some()) {
            self.handed_out.entry(id).or_default().push(array);
        }
        for (array, last) in last_users {
            match last {
                Some(op) => self.dead_after.entry(op).or_default().push(array),
                None => self.unused.entry(id).or_default().push(array),
            }
        }

        for &op_id in &region.ops {
            let op = &function[op_id];
            let dying = self.dead_after.remove(&op_id).unwrap_or_default();
            let (handed, dead): (Values, Values) =
                dying.into_iter().partition(|&array| takes_over(function, op, array));
            for (number, &inner) in op.regions.iter().enumerate() {
                let held = match op.kind {
                    OpKind::If => handed.clone(),
                    OpKind::While if number == 0 => Values::new(),
                    _ => function[inner].params.iter().copied().filter(is_array).collect(),
                };
                self.region(function, inner, &held);
            }
            self.dead_after.extend((!dead.is_empty()).then_some((op_id, dead)));
            self.handed_to.extend((!handed.is_empty()).then_some((op_id, handed)));
        }
    }
}

/// Whether `op`, which is the last to touch `array`, can have it for its own.
fn takes_over(function: &Function, op: &Op, array: ValueId) -> bool {
    let is_kept = match op.kind {
        OpKind::If => return op.results().all(|result| result != array),
        OpKind::For | OpKind::While | OpKind::Reshape => op.operands.contains(&array),
        _ => op
            .sinks()
            .any(|layout| layout.sink.updates() && op.operands[layout.operands].contains(&array)),
    };
    let mut uses = 0;
    if is_kept {
        function.walk_uses(op, &mut |used| uses += usize::from(used == array));
    }
    uses == 1
}
