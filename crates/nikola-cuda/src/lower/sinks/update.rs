//! `scatter` and `bins`, which change an array where their keys say.

use super::SinkCode;
use crate::lower::arrays::Array;
use crate::lower::bins::Bins;
use crate::lower::frame::Frame;
use crate::lower::scalars::{canonical, is_index};
use crate::lower::sweep::Sweep;
use crate::lower::tiles::{Pass, Walk};
use crate::lower::{BLOCK, Binding, Level, Lowerer};
use nikola_core::ir::{Check, Constant, RegionId, ScalarOp, ScalarType, SinkLayout};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};
use nikola_lang::library::array::identity;

/// The most shared memory that the tables of one kernel take.
const TABLE_BYTES: usize = 32 << 10;

pub struct Update {
    layout: SinkLayout,
    arrays: Vec<Array>,
    operator: Option<RegionId>,
    /// How many places a key may name.
    bins: Expr,
    way: Way,
}

enum Way {
    /// No other thread writes at the same time.
    Direct,
    /// Each place has one more than the last position that names it.
    Claimed(Array),
    Atomic(ScalarOp, Option<Table>),
    Filled,
}

/// A block's own bins, in shared memory. It has none where the length is zero.
struct Table {
    ty: ScalarType,
    length: Var,
    offset: Expr,
    data: Option<Var>,
}

impl Update {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: SinkLayout) -> Self {
        let op = sweep.op;
        code.notes.line("updates its array in place, or a copy if that is still needed");
        let arrays: Vec<_> = op.operands[layout.operands.clone()]
            .iter()
            .map(|&array| code.own_copy(op, array))
            .collect();
        for array in arrays.iter().filter(|_| sweep.extents.len() == 2) {
            let shapes = [&array.extents[..], &sweep.extents].concat();
            code.fail_if(shapes[1].differs(&shapes[3]), &Check::Shapes, op.site, &shapes);
        }
        let bins = arrays.iter().map(|array| array.extents[0].clone()).reduce(|a, b| a.min(b));
        let bins = code.declare_index("bins", bins.expect("a sink has a field")).into();
        let operator = op.regions[layout.regions.clone()].first().copied();
        let mut sink = Self { layout, arrays, operator, bins, way: Way::Direct };
        sink.way = sink.choose_way(code, sweep);
        sink
    }

    fn choose_way(&self, code: &mut Lowerer, sweep: &Sweep) -> Way {
        let (is_alone, is_line) = (code.level == Level::Thread, sweep.extents.len() == 1);
        if is_line
            && (sweep.count == 1.into()
                || is_alone && self.operator.is_none_or(|operator| code.regroups(operator)))
        {
            return Way::Direct;
        }
        let Some(operator) = self.operator else { return Way::Claimed(self.claim(code, sweep)) };
        let ty = self.arrays[0].ty();
        let is_atomic = |op: &ScalarOp| {
            ty.size() >= 4 && *op != ScalarOp::Mul && (ty.is_int() || *op == ScalarOp::Add)
        };
        if let Some(op) = code.any_order(operator).filter(is_atomic).filter(|_| is_line) {
            code.notes.line(&format!(
                "fills bins by atomic `{}`, in shared memory if they are few",
                op.name()
            ));
            return Way::Atomic(
                op,
                (code.level == Level::Host).then(|| self.table(code, sweep, op)),
            );
        }
        let (rows, width) =
            (sweep.extents[0].clone(), sweep.extents.get(1).cloned().unwrap_or(1.into()));
        Bins { sweep, layout: &self.layout, arrays: &self.arrays, bins: &self.bins, rows, width }
            .fill(code);
        Way::Filled
    }

    fn table(&self, code: &mut Lowerer, sweep: &Sweep, op: ScalarOp) -> Table {
        let (function, ty) = (code.function, self.arrays[0].ty());
        if ty.is_float() {
            code.run("taint", [self.arrays[0].owner.clone()]);
        }
        // A share has fewer than 2^32 elements, and narrow atomics are much the faster.
        let value =
            function.as_constant(function[sweep.op.regions[0]].yields[self.layout.values.start]);
        let counts = op == ScalarOp::Add && ty.is_int() && value.is_some_and(|value| value.is(1));
        let ty = if counts { ScalarType::U32 } else { ty };
        let most = TABLE_BYTES / sweep.op.sinks().count() / 8 * 8 / ty.size();
        let length = code.declare_index("length", 0);
        code.when(self.bins.le(most).and(self.bins.le(&sweep.count)), |code| {
            code.assign(length, &self.bins)
        });
        Table { ty, length, offset: 0.into(), data: None }
    }

    fn check_key(&self, code: &mut Lowerer, sweep: &Sweep, key: &Expr) {
        let check = if self.operator.is_some() { Check::Key } else { Check::index(0, 1) };
        code.fail_if(
            !is_index(key, &self.bins),
            &check,
            sweep.op.site,
            &[key.clone(), self.bins.clone()],
        );
    }

    /// Finds the last write to each place. Few writes clear their own places first, not all.
    fn claim(&self, code: &mut Lowerer, sweep: &Sweep) -> Array {
        code.notes.line("finds the last write to each place in a pass of its own");
        let claims = code.allocate(ScalarType::U64, &self.bins, sweep.op.site);
        let first = code.declare_index("phase", 0);
        if code.level == Level::Host {
            code.when((&self.bins / 4).le(&sweep.count), |code| {
                code.run("zero", [claims.owner.clone()]);
                code.assign(first, 1);
            });
        } else {
            code.for_each("", &self.bins, |code, at| code.store(claims.data, at, 0));
            code.assign(first, 1);
        }
        code.for_range(first, 2, |code, phase| {
            code.for_each("claiming places", &sweep.count, |code, at| {
                let key = code.element(sweep, vec![at.into()], &[]).remove(self.layout.key.start);
                self.check_key(code, sweep, &key);
                code.run("claim", [claims.data + key, (at + 1) * phase]);
            })
        });
        claims
    }

    fn write(&self, code: &mut Lowerer, key: &Expr, position: &Expr, mut values: Vec<Expr>) {
        let store = |code: &mut Lowerer, values: Vec<Expr>| {
            self.arrays.iter().zip(values).for_each(|(array, value)| {
                code.store(array.data, key, canonical(value, array.ty()))
            })
        };
        match (&self.way, self.operator) {
            (Way::Claimed(claims), _) => code
                .when(claims.data.at(key).cast(Kind::INDEX).equals(position + 1), |code| {
                    store(code, values)
                }),
            (&Way::Atomic(op, ref table), _) => {
                let (data, value) = (self.arrays[0].data, values.remove(0));
                match table.as_ref().and_then(|table| table.data.zip(Some(table.length))) {
                    Some((own, length)) => code.either(
                        length,
                        |code| atomic(code, op, own, key, &value),
                        |code| atomic(code, op, data, key, &value),
                    ),
                    None => atomic(code, op, data, key, &value),
                }
            }
            (_, Some(operator)) => {
                let old = self.arrays.iter().map(|array| {
                    code.declare("x", Kind::Scalar(array.ty()), array.data.at(key)).into()
                });
                let operands: Vec<_> = old.chain(values).collect();
                let combined = code.apply(operator, operands);
                store(code, combined);
            }
            _ => store(code, values),
        }
    }
}

fn atomic(code: &mut Lowerer, op: ScalarOp, data: Var, at: &Expr, value: &Expr) {
    let helper = match op {
        ScalarOp::Add => "atomic_add",
        ScalarOp::Min => "atomic_min",
        ScalarOp::Max => "atomic_max",
        ScalarOp::And => "atomic_and",
        ScalarOp::Or => "atomic_or",
        _ => "atomic_xor",
    };
    code.emit(Stmt::Do(instance(
        helper,
        &[Kind::Scalar(data.kind.scalar())],
        &[],
        [data + at, value.clone()],
    )));
}

/// Runs `body` on each entry of a block's table, between barriers.
fn for_each_entry(
    code: &mut Lowerer,
    pass: &Pass,
    length: Var,
    body: impl FnOnce(&mut Lowerer, Var),
) {
    code.run("meet", [pass.team.into()]);
    let entry = code.declare_index("entry", call("rank", &[], [pass.team.into()]));
    code.while_true(entry.lt(length), |code| {
        body(code, entry);
        code.assign(entry, entry + BLOCK);
    });
    code.run("meet", [pass.team.into()]);
}

fn nothing(op: ScalarOp, ty: ScalarType) -> Constant {
    identity(op, ty).expect("an atomic operation has an identity")
}

impl SinkCode for Update {
    fn is_filled(&self) -> bool {
        matches!(self.way, Way::Filled)
    }

    fn plan(&mut self, walk: &mut Walk) {
        walk.writes = true;
        if let Way::Atomic(_, Some(table)) = &mut self.way {
            table.offset = walk.shared.clone();
            walk.shared = &table.offset + (table.length * table.ty.size() + 7) / 8 * 8;
            walk.has_totals = true;
        }
    }

    fn open(&mut self, code: &mut Lowerer, pass: &Pass) {
        if let Way::Atomic(op, Some(table)) = &mut self.way {
            let data = instance("shared", &[Kind::Scalar(table.ty)], &[], [table.offset.clone()]);
            let data = *table.data.insert(code.declare("table", Kind::Pointer(table.ty), data));
            for_each_entry(code, pass, table.length, |code, entry| {
                code.store(data, entry, nothing(*op, table.ty))
            });
        }
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, pass: &Pass, tile: Var, values: &[Var]) {
        if self.is_filled() {
            return;
        }
        let [first, pitch] = ["first", "pitch"]
            .map(|helper| code.declare_index("at", call(helper, &[], [tile.into()])).into());
        let line = Frame { shape: pass.shape, corner: vec![first], pitch: Some(pitch) };
        code.attempt(pass.failed, |code| {
            code.unrolled(pass.shape.size(), |code, k| {
                let position =
                    Expr::from(code.declare_index("position", line.indices(k).remove(0)));
                code.when(position.lt(&sweep.count), |code| {
                    let key = code.declare_index("key", values[self.layout.key.start].at(k)).into();
                    self.check_key(code, sweep, &key);
                    self.write(
                        code,
                        &key,
                        &position,
                        values[self.layout.values.clone()]
                            .iter()
                            .map(|values| values.at(k))
                            .collect(),
                    );
                });
            })
        });
    }

    fn close(&self, code: &mut Lowerer, pass: &Pass) {
        if let &Way::Atomic(op, Some(Table { ty, length, data: Some(data), .. })) = &self.way {
            for_each_entry(code, pass, length, |code, entry| {
                code.when(data.at(entry).differs(nothing(op, ty)), |code| {
                    atomic(code, op, self.arrays[0].data, &entry.into(), &data.at(entry))
                })
            });
        }
    }

    fn finish(self: Box<Self>, code: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        if let Way::Claimed(claims) = &self.way {
            code.release(claims);
        }
        self.arrays.into_iter().map(Binding::Array).collect()
    }
}
