//! A loop that changes a few elements at a time. It has nothing for threads to share, so one runs
//! all of it, in place of a launch for each turn.

use super::arrays::{Array, OWNER};
use super::launch::Grid;
use super::{Binding, Level, Lowerer};
use nikola_core::ir::{Op, ValueId};
use nikola_core::kernel::{Kind, Writer, call};

impl Lowerer<'_> {
    pub(super) fn sequence(&mut self, op: &Op) -> Vec<Binding> {
        self.as_kernel(op, |this| {
            this.notes.line("a loop with no parallel work, on one thread");
            let mut results: Vec<_> = op.operands[op.extents().len()..]
                .iter()
                .map(|&initial| match this.function.ty(initial).is_array() {
                    true => Binding::Array(this.own_copy(op, initial)),
                    false => Binding::Cell(this.cells.fresh()),
                })
                .collect();
            // A shape may change, though the length does not.
            let shapes: Vec<Vec<_>> = op
                .results()
                .map(|result| match this.function.ty(result).rank() {
                    rank @ 2.. => (0..rank).map(|_| this.cells.fresh()).collect(),
                    _ => Vec::new(),
                })
                .collect();
            this.launch("", Grid::one_thread(), |this| this.run_sequence(op, &results, &shapes));
            for (result, shape) in
                results.iter_mut().zip(shapes).filter(|(_, shape)| !shape.is_empty())
            {
                let read = |cell: usize| {
                    this.declare_index("extent", call("cell", &[Kind::INDEX], [cell.into()])).into()
                };
                let extents = shape.into_iter().map(read).collect();
                *result = Binding::Array(result.clone().into_array().shaped(extents));
            }
            results
        })
    }

    fn run_sequence(&mut self, op: &Op, homes: &[Binding], shapes: &[Vec<usize>]) {
        let initial: Vec<ValueId> = op.operands[op.extents().len()..].to_vec();
        let mut adopted = Vec::new();
        for home in homes {
            adopted.push(if let Binding::Array(array) = home {
                let owner = self.adopt();
                Some(Array {
                    owner: self.declare("owner", OWNER, owner).into(),
                    level: Level::Thread,
                    ..array.clone()
                })
            } else {
                None
            });
        }
        let state = self.variables_for(op.results());
        let starts: Vec<_> = adopted
            .into_iter()
            .zip(initial)
            .map(|(array, value)| array.map_or_else(|| self.binding(value), Binding::Array))
            .collect();
        self.assign_bindings(state.iter().zip(starts));
        self.run_turns(op, &state);
        for (((home, end), shape), result) in homes.iter().zip(state).zip(shapes).zip(op.results())
        {
            match (home, end) {
                (&Binding::Cell(cell), end) => {
                    self.set_cell(cell, self.kind(result), end.into_scalar())
                }
                (home, end) => {
                    let (home, end) = (home.clone().into_array(), end.into_array());
                    self.when(end.data.differs(home.data), |this| {
                        this.copy_elements(home.data, &end)
                    });
                    shape
                        .iter()
                        .zip(end.extents)
                        .for_each(|(&cell, extent)| self.set_cell(cell, Kind::INDEX, extent));
                }
            }
        }
    }
}
