//! Fusion by inlining: a load from a stored array becomes the body that would have stored it.
//! `plan`, `pairs`, `streams` and `card` decide where; this file does it.

mod card;
mod pairs;
mod plan;
mod streams;

use crate::analysis::{index_is_proven, unchecked};
use crate::ir::{
    Check, Copier, Def, Function, Map, Op, OpId, OpKind, RegionId, Rewrite, ScalarOp, ValueId,
    Values,
};

pub fn fuse(function: &Function) -> Option<Function> {
    inline(function, &plan::sweeps_to_inline(function))
}

pub fn fuse_stencil_pairs(function: &Function) -> Option<Function> {
    inline(function, &pairs::first_stages(function))
}

pub fn fuse_stages(function: &Function) -> Option<Function> {
    inline(function, &streams::stages_to_inline(function))
}

pub fn fuse_passes(function: &Function) -> Option<Function> {
    inline(function, &card::passes_to_inline(function))
}

pub fn fuse_inner_maps(function: &Function) -> Option<Function> {
    inline(function, &card::inner_maps(function))
}

fn inline(function: &Function, inlined: &[bool]) -> Option<Function> {
    let fuser = || Fuser { copier: Copier::new(function), inlined, elements: Map::default() };
    inlined.contains(&true).then(|| fuser().run())
}

/// A producer, and an index into it.
type Element = (OpId, Values);

struct Fuser<'f> {
    copier: Copier<'f>,
    inlined: &'f [bool],
    /// The fields of each element that has been computed, and the region that has them.
    elements: Map<Element, (Values, RegionId)>,
}

/// A load that is being replaced.
struct Replacement<'f> {
    load: &'f Op,
    element: Element,
    /// The checks that the load would have made, each as `ok, index, extent` after its kind.
    checks: Vec<(Check, [ValueId; 3])>,
}

impl<'f> Rewrite<'f> for Fuser<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    /// A chain of maps may be as long as the program, so bodies are entered by a stack of our own.
    fn ops(&mut self, region: RegionId) {
        let source = self.copier.source;
        let mut bodies = vec![(source[region].ops.iter(), None::<Replacement>)];
        while let Some((ops, _)) = bodies.last_mut() {
            let Some(&id) = ops.next() else {
                if let Some((_, Some(replacement))) = bodies.pop() {
                    let body = &source[source[replacement.element.0].regions[0]];
                    let fields = (self.copier.images(&body.yields), self.copier.out.current());
                    self.elements.insert(replacement.element.clone(), fields);
                    self.replace(&replacement);
                }
                continue;
            };
            let op = &source[id];
            match op.operands.first().map(|&array| source.def(array)) {
                Some(Def::Result(producer))
                    if op.kind == OpKind::Load && self.inlined[producer.index()] =>
                {
                    let (replacement, at) = self.check_index(op, producer);
                    let known = self.elements.get(&replacement.element);
                    if known.is_some_and(|(_, region)| self.copier.out.is_open(*region)) {
                        self.replace(&replacement);
                    } else {
                        let body = &source[source[producer].regions[0]];
                        self.copier.bind(body.params.iter().copied(), &at);
                        bodies.push((body.ops.iter(), Some(replacement)));
                    }
                }
                _ if self.inlined[id.index()] => {}
                _ => self.copy_op(id),
            }
        }
    }
}

impl<'f> Fuser<'f> {
    /// Makes the checks of `load`, and gives its index as it comes out of them.
    fn check_index(&mut self, load: &'f Op, producer: OpId) -> (Replacement<'f>, Values) {
        let source = self.copier.source;
        let mut at = self.copier.images(&load.operands[1..]);
        let element =
            (producer, at.iter().map(|&i| unchecked(&self.copier.out.function, i)).collect());
        let mut checks = Vec::new();
        for (axis, index) in at.iter_mut().enumerate() {
            // A loop's own index cannot have failed, and its extent carries the producer's checks.
            let is_loop_index = matches!(source.def(load.operands[1 + axis]), Def::Index { .. });
            if is_loop_index && index_is_proven(source, load, axis) {
                continue;
            }
            let extent = self.copier.image(source[producer].operands[axis]);
            let ok = self.copier.out.scalar(ScalarOp::Within, &[*index, extent], load.site);
            let check = Check::index(axis, load.operands.len() - 1);
            checks.push((check.clone(), [ok, *index, extent]));
            *index = self.copier.out.require(ok, *index, check, &[*index, extent], load.site);
        }
        (Replacement { load, element, checks }, at)
    }

    /// The value stays under the checks, since the body may not use its index at all.
    fn replace(&mut self, Replacement { load, element, checks }: &Replacement) {
        let field = self.copier.source[element.0].result_number(load.operands[0]);
        let mut value = self.elements[element].0[field];
        for (check, [ok, details @ ..]) in checks {
            value = self.copier.out.require(*ok, value, check.clone(), details, load.site);
        }
        self.copier.bind(load.results(), &[value]);
    }
}
