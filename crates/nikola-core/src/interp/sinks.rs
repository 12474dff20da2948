//! The meaning of each sink.

use super::associativity::Auditor;
use super::data::{Array, Datum, Elements, Fallible};
use super::machine::{Data, Machine};
use super::tree::{Bins, Tree};
use crate::ir::{Check, Op, OpId, Sink, SinkLayout, ValueId};
use std::rc::Rc;

/// A sink, part of the way through. Each sink of a sweep stands or fails by itself.
pub struct Partial {
    /// The arrays that it will give.
    columns: Vec<Elements>,
    state: State,
}

enum State {
    Store,
    Rows {
        shape: Vec<i64>,
    },
    Runs {
        offsets: Vec<i64>,
    },
    Reduce {
        tree: Tree,
        seed: Data,
        auditor: Auditor,
    },
    /// `prefixes` has the reduction up to the end of each block of the tree, after the seed.
    Scan {
        tree: Tree,
        prefixes: Vec<Data>,
        inclusive: bool,
        auditor: Auditor,
    },
    Compact {
        kept: Vec<Data>,
    },
    Scatter,
    Bins(Bins),
    /// `rows` has how many each array has, and `place` is where the current row goes.
    RowBins {
        bins: Bins,
        rows: Vec<i64>,
        width: usize,
        place: usize,
    },
}

fn set_element(columns: &mut [Elements], index: usize, element: &[Datum]) {
    columns.iter_mut().zip(element).for_each(|(column, field)| column.set(index, field.scalar()));
}

fn lengths(columns: &[Elements]) -> impl Iterator<Item = i64> {
    columns.iter().map(|column| column.len as i64)
}

fn shaped(elements: Elements, shape: impl IntoIterator<Item = i64>) -> Datum {
    Datum::Array(Rc::new(Array {
        extents: shape.into_iter().map(Ok).collect(),
        elements: Ok(Rc::new(elements)),
    }))
}

impl Machine<'_> {
    fn columns(&mut self, op: &Op, layout: &SinkLayout, shape: &[i64]) -> Fallible<Vec<Elements>> {
        let len = self.count(shape, op.site)?;
        layout
            .results
            .clone()
            .map(|k| self.allocate(self.function.ty(op.result(k)).scalar, len, op.site))
            .collect()
    }

    pub fn start(&mut self, id: OpId, layout: &SinkLayout, shape: &[i64]) -> Fallible<Partial> {
        let op = &self.function[id];
        let operands = &op.operands[layout.operands.clone()];
        let tree = || Tree::new(op.regions[layout.regions.start]);
        let (columns, state) = match layout.sink {
            Sink::Store => (self.columns(op, layout, shape)?, State::Store),
            Sink::Rows { .. } => {
                let inner = self.indices(operands)?;
                (self.columns(op, layout, &[shape, &inner].concat())?, State::Rows { shape: inner })
            }
            Sink::Runs => {
                let offsets = self.offsets(op, operands[0], shape[0])?;
                (self.columns(op, layout, &offsets[offsets.len() - 1..])?, State::Runs { offsets })
            }
            Sink::Reduce { .. } => (
                Vec::new(),
                State::Reduce {
                    tree: tree(),
                    seed: self.all(operands),
                    auditor: Auditor::default(),
                },
            ),
            Sink::Scan { inclusive, .. } => {
                let state = State::Scan {
                    tree: tree(),
                    prefixes: vec![self.all(operands)],
                    inclusive,
                    auditor: Auditor::default(),
                };
                (self.columns(op, layout, shape)?, state)
            }
            Sink::Compact { .. } => (Vec::new(), State::Compact { kept: Vec::new() }),
            Sink::Scatter { .. } => (self.own_copies(id, operands)?, State::Scatter),
            Sink::Bins { .. } if shape.len() == 2 => {
                let mut rows = Vec::new();
                for &array in operands {
                    let found = self.get(array).array()?.shape()?;
                    if found[1] != shape[1] {
                        return Err(self.fail(
                            Check::Shapes,
                            op.site,
                            &[&found[..], shape].concat(),
                        ));
                    }
                    rows.push(found[0]);
                }
                let bins = Bins::new(op.regions[layout.regions.start]);
                (
                    self.own_copies(id, operands)?,
                    State::RowBins { bins, rows, width: shape[1] as usize, place: 0 },
                )
            }
            Sink::Bins { .. } => (
                self.own_copies(id, operands)?,
                State::Bins(Bins::new(op.regions[layout.regions.start])),
            ),
        };
        Ok(Partial { columns, state })
    }

    /// Offsets for `count` runs, which start at 0 and never decrease.
    fn offsets(&mut self, op: &Op, array: ValueId, count: i64) -> Fallible<Vec<i64>> {
        let elements = self.get(array).array()?.elements()?;
        let offsets = (0..elements.len)
            .map(|index| Ok(elements.get(index)?.as_int() as i64))
            .collect::<Fallible<Vec<_>>>()?;
        if offsets.len() as i64 != count + 1 {
            return Err(self.fail(Check::Shapes, op.site, &[count + 1, offsets.len() as i64]));
        }
        let total = offsets[offsets.len() - 1];
        if offsets[0] != 0 {
            return Err(self.fail(Check::Cover, op.site, &[offsets[0], total, total]));
        }
        match (0..).zip(offsets.windows(2)).find(|(_, run)| run[0] > run[1] || run[1] > total) {
            Some((number, run)) => {
                Err(self.fail(Check::Offsets, op.site, &[number, run[0], run[1], total]))
            }
            None => Ok(offsets),
        }
    }

    /// The arrays that an update changes: themselves where nothing else holds them.
    fn own_copies(&mut self, id: OpId, arrays: &[ValueId]) -> Fallible<Vec<Elements>> {
        let site = self.function[id].site;
        let taken = self.take(id, arrays);
        let own = |array: Datum| {
            let shared = array.array()?.elements.clone()?;
            drop(array);
            let source = match Rc::try_unwrap(shared) {
                Ok(elements) if elements.is_own() => return Ok(elements),
                Ok(borrowed) => Rc::new(borrowed),
                Err(shared) => shared,
            };
            let mut copy = self.allocate(source.ty, source.len, site)?;
            copy.copy_from(0, &source);
            Ok(copy)
        };
        taken.into_iter().map(own).collect()
    }

    pub fn put(
        &mut self,
        op: &Op,
        partial: &mut Partial,
        position: usize,
        key: Option<&Datum>,
        values: &[Datum],
    ) -> Fallible<()> {
        let (columns, key) = (&mut partial.columns, key.expect("a sink has a value"));
        match &mut partial.state {
            State::Store => set_element(columns, position, values),
            State::Rows { shape } => {
                let row = self.expect_shape(op, Check::Rows, shape, &values[0])?;
                columns[0].copy_from(position * row.len, row);
            }
            State::Runs { offsets } => {
                let run = self.expect_shape(
                    op,
                    Check::Shapes,
                    &[offsets[position + 1] - offsets[position]],
                    &values[0],
                )?;
                columns[0].copy_from(offsets[position] as usize, run);
            }
            State::Reduce { tree, auditor, .. } => {
                auditor.see(self, op, tree.operator, values);
                tree.push(self, position, values.into());
            }
            State::Scan { tree, prefixes, inclusive, auditor } => {
                auditor.see(self, op, tree.operator, values);
                let before = prefixes[prefixes.len() - 1].clone();
                tree.push(self, position, values.into());
                prefixes.truncate(tree.blocks.len());
                let after = self.combine(
                    tree.operator,
                    &prefixes[prefixes.len() - 1],
                    &tree.blocks[tree.blocks.len() - 1],
                );
                set_element(columns, position, if *inclusive { &after } else { &before });
                prefixes.push(after);
            }
            State::Compact { kept } => kept.extend(key.scalar()?.is(1).then(|| values.into())),
            State::Scatter => {
                let place = self.place(op, Check::index(0, 1), key, lengths(columns))?;
                set_element(columns, place, values);
            }
            State::Bins(bins) => {
                let place = self.place(op, Check::Key, key, lengths(columns))?;
                bins.add(self, position, place, values.into());
            }
            State::RowBins { bins, rows, width, place } => {
                if position.is_multiple_of(*width) {
                    *place = self.place(op, Check::Key, key, rows.iter().copied())? * *width;
                }
                bins.add(self, position / *width, *place + position % *width, values.into());
            }
        }
        Ok(())
    }

    fn expect_shape<'d>(
        &mut self,
        op: &Op,
        check: Check,
        wanted: &[i64],
        array: &'d Datum,
    ) -> Fallible<&'d Elements> {
        let (elements, shape) = (array.array()?.elements()?, array.array()?.shape()?);
        if shape == wanted {
            Ok(elements)
        } else {
            Err(self.fail(check, op.site, &[wanted, &shape].concat()))
        }
    }

    fn place(
        &mut self,
        op: &Op,
        check: Check,
        key: &Datum,
        lengths: impl Iterator<Item = i64>,
    ) -> Fallible<usize> {
        let (key, len) = (key.index()?, lengths.min().unwrap_or(0));
        if (0..len).contains(&key) {
            Ok(key as usize)
        } else {
            Err(self.fail(check, op.site, &[key, len]))
        }
    }

    pub fn finish(
        &mut self,
        op: &Op,
        layout: &SinkLayout,
        Partial { mut columns, state }: Partial,
    ) -> Fallible<Data> {
        match state {
            State::Reduce { tree, seed, .. } => return Ok(tree.total(self, seed)),
            State::Rows { shape } => {
                let shape = [self.indices(op.extents())?, shape].concat();
                return Ok(smallvec::smallvec![shaped(columns.remove(0), shape)]);
            }
            State::Compact { kept } => {
                columns = self.columns(op, layout, &[kept.len() as i64])?;
                kept.iter()
                    .enumerate()
                    .for_each(|(index, element)| set_element(&mut columns, index, element));
            }
            State::Bins(bins) => self.empty_bins(bins, &mut columns),
            State::RowBins { bins, rows, width, .. } => {
                self.empty_bins(bins, &mut columns);
                let matrix = |(column, rows)| shaped(column, [rows, width as i64]);
                return Ok(columns.into_iter().zip(rows).map(matrix).collect());
            }
            _ => {}
        }
        Ok(columns.into_iter().map(Datum::from).collect())
    }

    fn empty_bins(&mut self, bins: Bins, columns: &mut [Elements]) {
        let operator = bins.operator;
        for (place, block) in bins.finish(self) {
            let old: Data = columns.iter().map(|column| column.get(place).into()).collect();
            set_element(columns, place, &self.combine(operator, &old, &block));
        }
    }
}
