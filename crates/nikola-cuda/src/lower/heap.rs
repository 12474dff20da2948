//! The heaps of a kernel: one for each team, and one for each thread. Their sizes are guessed on
//! the host, and a call that outgrows one runs again.

use super::launch::Grid;
use super::{Binding, Level, Lowerer};
use nikola_core::analysis::unchecked;
use nikola_core::ir::{OpKind, ScalarOp, ScalarType, SiteId, ValueId};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

/// The elements that an array is taken to have when nothing says how many.
pub const GUESSED_LENGTH: usize = 64;

pub struct Heap {
    books: Var,
    /// Variables of the host. Without `data`, the heaps are in shared memory.
    data: Var,
    bytes: Var,
    demand: usize,
    /// The most arrays that it holds at once.
    slots: usize,
    /// The bytes of each array.
    guesses: Vec<Expr>,
}

impl Lowerer<'_> {
    pub(super) fn new_demand(&mut self) -> usize {
        self.demands += 1;
        self.demands - 1
    }

    fn heap(&mut self) -> &mut Heap {
        let which = usize::from(self.level == Level::Thread);
        if self.draft().heaps[which].is_none() {
            self.draft().heaps[which] = Some(Heap {
                books: self.fresh("heap", Kind::Inferred),
                data: self.fresh("heaps", Kind::Pointer(ScalarType::U8)),
                bytes: self.fresh("bytes", Kind::INDEX),
                demand: self.new_demand(),
                slots: 0,
                guesses: Vec::new(),
            });
        }
        self.draft().heaps[which].as_mut().expect("it was just made")
    }

    /// What counts the arrays of this level.
    pub(super) fn memory(&mut self) -> Expr {
        if self.level == Level::Host { Expr::Worker } else { self.heap().books.into() }
    }

    /// Allows for one more array, of the length that was last guessed. Gives the heap's demand.
    pub(super) fn make_room(&mut self, ty: ScalarType) -> Expr {
        let length = self.draft().length.clone();
        let heap = self.heap();
        heap.slots += 1;
        heap.guesses.push(call("bytes", &[], [length, ty.size().into()]));
        heap.demand.into()
    }

    /// A loop's state holds an array while the next is made.
    pub(super) fn make_room_for_state(&mut self, state: &[Binding]) {
        for binding in state {
            if let (Binding::Array(array), Level::Team | Level::Thread) = (binding, self.level) {
                self.make_room(array.ty());
            }
        }
    }

    pub(super) fn adopt(&mut self) -> Expr {
        self.heap().slots += 1;
        call("adopt", &[], [self.memory()])
    }

    /// The product of `extents`, if the host knows them before the value `first` is made.
    pub(super) fn known_count(&self, extents: &[ValueId], first: ValueId) -> Option<Expr> {
        let known = extents.iter().map(|&extent| self.known(extent, first));
        Some(call("guess_product", &[], known.collect::<Option<Vec<_>>>()?))
    }

    fn known(&self, extent: ValueId, first: ValueId) -> Option<Expr> {
        let (function, extent) = (self.function, unchecked(self.function, extent));
        match (
            function.as_constant(extent),
            &self.bindings[extent.index()],
            function.producer(extent),
        ) {
            (Some(constant), ..) => Some(constant.into()),
            (_, Some(Binding::Scalar(value)), _)
                if extent < first && !self.residence.is_on_device(extent) =>
            {
                Some(value.clone())
            }
            (.., Some(op)) if extent >= first => {
                match (&op.kind, &self.bindings[op.operands.first()?.index()]) {
                    (&OpKind::Extent(axis), Some(Binding::Array(array)))
                        if op.operands[0] < first =>
                    {
                        Some(array.extents[axis].clone())
                    }
                    (OpKind::Scalar(ScalarOp::Max), _) => self.known(op.operands[0], first),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Takes the arrays that are made next to have these extents, or if those are not known, to be
    /// like the last.
    pub(super) fn guess_length(&mut self, extents: &[ValueId]) {
        if let Some(length) =
            self.draft.as_ref().and_then(|draft| self.known_count(extents, draft.first))
        {
            self.draft().length = length;
        }
    }

    /// Writes code with this level's heap, if it needs one.
    pub(super) fn with_heap(&mut self, team: Var, write: impl FnOnce(&mut Self)) {
        let block = self.nested(write);
        let which = usize::from(self.level == Level::Thread);
        if let Some(Heap { books, data, bytes, slots, .. }) = self.draft().heaps[which] {
            let mut base = data + call("number", &[], [team.into()]) * bytes;
            if self.level == Level::Team {
                let offset = call("place", &[], [team.into()]) * bytes;
                let own = self.declare(
                    "base",
                    data.kind,
                    instance("shared", &[Kind::Scalar(ScalarType::U8)], &[], [offset]),
                );
                self.when(data, |this| this.assign(own, base));
                base = own.into();
            }
            self.emit(Stmt::Declare(
                books,
                instance("open_heap", &[], &[slots.max(1)], [base, bytes.into()]),
            ));
        }
        self.code.block.extend(block);
    }

    /// Allocates a kernel's heaps, with as many blocks as there is memory for. Gives their owners.
    pub(super) fn allocate_heaps(
        &mut self,
        heaps: [Option<Heap>; 2],
        grid: &mut Grid,
        site: SiteId,
    ) -> Vec<super::arrays::Array> {
        let mut needs = Vec::new();
        for (which, heap) in heaps.into_iter().enumerate() {
            let Some(Heap { data, bytes, demand, guesses, .. }) = heap else { continue };
            self.emit(Stmt::Declare(
                bytes,
                call("heap_bytes", &[], [demand.into()].into_iter().chain(guesses)),
            ));
            let each = if which == 0 {
                Expr::from(grid.threads) / &grid.width
            } else {
                grid.threads.into()
            };
            let global = self.declare_index("bytes", bytes * each);
            if which == 0 {
                let shared =
                    self.declare_index("shared", call("if_fits_shared", &[], [global.into()]));
                self.assign(global, global - shared);
                grid.shared = shared.into();
            }
            grid.blocks = self
                .declare_index(
                    "blocks",
                    call("fit_blocks", &[], [grid.blocks.clone(), global.into()]),
                )
                .into();
            needs.push((data, global));
        }
        let allocate = |(data, global): (Var, Var)| {
            let memory = self.allocate(ScalarType::U8, global * &grid.blocks, site);
            self.emit(Stmt::Declare(data, memory.data.into()));
            memory
        };
        needs.into_iter().map(allocate).collect()
    }
}
