//! Writing an array over one that is dying, which spares the cache a second array's lines.

use super::Lowerer;
use super::arrays::{Array, Destination};
use super::schedule::serves_columns;
use crate::analysis::{is_flat, loads_at_own_index};
use crate::ir::{Def, Op, Sink, SiteId, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};

impl Lowerer<'_> {
    /// Runs `write` with each array that an outermost `sweep` stores bound for a loop's state that
    /// the sweep is the last to read, and reads only where it writes.
    pub(super) fn with_state_reused(&mut self, sweep: &Op, write: impl FnOnce(&mut Self)) {
        let function = self.function;
        // The other sinks may run the body twice.
        let goes_once =
            sweep.sinks().all(|layout| matches!(layout.sink, Sink::Store | Sink::Reduce { .. }));
        let is_plain = is_flat(function, sweep) && !serves_columns(function, sweep);
        if self.kernel_start.is_some() || !goes_once || !is_plain {
            return write(self);
        }
        let is_spare = |&old: &ValueId| {
            let mut uses = 0;
            function.walk_uses(sweep, &mut |used| uses += usize::from(used == old));
            matches!(function.def(old), Def::Param)
                && uses == loads_at_own_index(function, sweep, old)
        };
        let mut spare: Vec<_> = self.dying.iter().copied().filter(is_spare).collect();
        spare.sort();
        let mut heirs = Vec::new();
        for layout in sweep.sinks().filter(|layout| layout.sink == Sink::Store) {
            let heir = sweep.result(layout.results.start);
            let like = spare.iter().position(|&old| function.ty(old) == function.ty(heir));
            if let Some(place) = like.filter(|_| !self.destinations.contains_key(&heir)) {
                self.destinations.insert(heir, Destination::Over(self.array(spare.remove(place))));
                heirs.push(heir);
            }
        }
        write(self);
        heirs.iter().for_each(|heir| _ = self.destinations.remove(heir));
    }

    /// The memory of `old` for an array of `extents`; or new memory, if something else holds it or
    /// it `is_unfit`.
    pub(super) fn reuse(
        &mut self,
        old: Array,
        is_unfit: Option<Expr>,
        extents: &[Expr],
        count: Var,
        site: SiteId,
    ) -> Array {
        self.notes.line("writes over the array that it reads, if nothing else holds that");
        let data = self.declare("array", old.data.kind, old.data);
        let owner = self.declare("owner", Kind::Owner, &old.owner);
        let replace = |this: &mut Self| {
            let new = this.allocate(old.ty(), count, site);
            this.assign(data, new.data);
            this.assign(owner, new.owner);
        };
        let keep = |this: &mut Self| this.emit(Stmt::Do(call("retain", &[], [owner.into()])));
        let is_shared = call("is_shared", &[], [owner.into()]);
        self.either(is_unfit.into_iter().fold(is_shared, |a, b| a.or(b)), replace, keep);
        Array { data, owner: owner.into(), extents: extents.to_vec(), ..old }
    }
}
