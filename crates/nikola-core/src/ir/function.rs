//! The tables that hold one function.

use super::{
    Constant, Data, Map, OpKind, ScalarOp, Signature, SinkLayout, SiteId, Sites, Type, reserve,
    sink_layouts,
};
use nikola_lang::table_id;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

table_id!(ValueId);
table_id!(OpId);
table_id!(RegionId);

pub type Values = SmallVec<[ValueId; 4]>;
pub type Ops = SmallVec<[OpId; 4]>;

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Def {
    /// Constants belong to no region, and equal ones are one value.
    Constant(Constant),
    /// The parameter of a sweep or a `for` that runs from 0 up to `extent`.
    Index {
        extent: ValueId,
    },
    /// Any other parameter of a region.
    Param,
    Result(OpId),
}

#[derive(Clone, Debug)]
pub struct Op {
    pub kind: OpKind,
    pub operands: Values,
    pub regions: SmallVec<[RegionId; 2]>,
    results: Range<u32>,
    pub site: SiteId,
}

impl Op {
    pub fn results(&self) -> impl DoubleEndedIterator<Item = ValueId> + ExactSizeIterator + use<> {
        self.results.clone().map(ValueId)
    }

    pub fn result(&self, number: usize) -> ValueId {
        self.results().nth(number).expect("the operation has that result")
    }

    /// The number of `result` among its results.
    pub fn result_number(&self, result: ValueId) -> usize {
        (result.0 - self.results.start) as usize
    }

    /// The extents of a sweep, or the count of a `for`.
    pub fn extents(&self) -> &[ValueId] {
        &self.operands[..self.kind.index_count(0)]
    }

    /// A sweep's sinks. Nothing else has any.
    pub fn sinks(&self) -> impl Iterator<Item = SinkLayout> {
        let sinks = if let OpKind::Sweep { sinks, .. } = &self.kind { &sinks[..] } else { &[] };
        sink_layouts(self.extents().len(), sinks)
    }

    pub fn is_sweep(&self) -> bool {
        matches!(self.kind, OpKind::Sweep { .. })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub params: Values,
    pub ops: Ops,
    pub yields: Values,
}

/// The tables may hold entries that the body does not reach; analyses start from the body.
#[derive(Debug)]
pub struct Function {
    values: Vec<(Type, Def)>,
    ops: Vec<Op>,
    regions: Vec<Region>,
    constants: Map<Constant, ValueId>,
    pub sites: Arc<Sites>,
}

impl Function {
    /// The first region that is added.
    pub const BODY: RegionId = RegionId(0);

    pub fn new(sites: Arc<Sites>) -> Self {
        let (values, ops, regions, constants) = Default::default();
        Self { values, ops, regions, constants, sites }
    }

    /// An empty function, with these sites and room for as much as this one holds.
    pub fn successor(&self) -> Self {
        let mut function = Self::new(self.sites.clone());
        function.reserve(self.values.len(), self.ops.len(), self.regions.len());
        function.constants.reserve(self.constants.len());
        function
    }

    pub fn reserve(&mut self, values: usize, ops: usize, regions: usize) {
        reserve(&mut self.values, values);
        reserve(&mut self.ops, ops);
        reserve(&mut self.regions, regions);
    }

    pub fn body(&self) -> &Region {
        &self[Self::BODY]
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    #[inline]
    pub fn ty(&self, value: ValueId) -> Type {
        self.values[value.index()].0
    }

    pub fn types(&self, values: &[ValueId]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    #[inline]
    pub fn def(&self, value: ValueId) -> Def {
        self.values[value.index()].1
    }

    #[inline]
    pub fn as_constant(&self, value: ValueId) -> Option<Constant> {
        if let Def::Constant(constant) = self.def(value) { Some(constant) } else { None }
    }

    #[inline]
    pub fn producer(&self, value: ValueId) -> Option<&Op> {
        if let Def::Result(op) = self.def(value) { Some(&self[op]) } else { None }
    }

    /// The scalar operation that computes `value`, and its operands.
    #[inline]
    pub fn scalar_producer(&self, value: ValueId) -> Option<(ScalarOp, &[ValueId])> {
        let op = self.producer(value)?;
        if let OpKind::Scalar(scalar) = op.kind { Some((scalar, &op.operands)) } else { None }
    }

    /// The value that an extent of `array` was made from, where that is known.
    pub fn known_extent(&self, array: ValueId, axis: usize) -> Option<ValueId> {
        let op = self.producer(array)?;
        Some(op.operands[op.kind.extent_operand(op.result_number(array), axis)?])
    }

    /// The operation that a reduction's `operator` applies, if all it does is apply one, in order.
    pub fn plain_operator(&self, operator: RegionId) -> Option<ScalarOp> {
        let Region { params, ops, yields } = &self[operator];
        let (op, operands) = self.scalar_producer(yields[0])?;
        let swapped = op.commutes() && operands.iter().eq(params.iter().rev());
        (ops.len() == 1 && yields.len() == 1 && (operands == &params[..] || swapped)).then_some(op)
    }

    pub fn signature(&self, region: RegionId) -> Signature {
        let Region { params, yields, .. } = &self[region];
        Signature { params: self.types(params), yields: self.types(yields) }
    }

    /// Visits every operation in `region`, each before those in its own regions.
    pub fn walk<'f>(&'f self, region: RegionId, visit: &mut impl FnMut(OpId, &'f Op)) {
        for &id in &self[region].ops {
            visit(id, &self[id]);
            self[id].regions.iter().for_each(|&inner| self.walk(inner, visit));
        }
    }

    /// Visits every operand and yield of `op` and of all that is inside it.
    pub fn walk_uses(&self, op: &Op, visit: &mut impl FnMut(ValueId)) {
        op.operands.iter().for_each(|&operand| visit(operand));
        for &region in &op.regions {
            self[region].ops.iter().for_each(|&inner| self.walk_uses(&self[inner], visit));
            self[region].yields.iter().for_each(|&value| visit(value));
        }
    }

    /// What machine code takes: the parameters and then the constant arrays, whose data is beside them.
    pub fn inputs(&self) -> (Values, Vec<Arc<Data>>) {
        let (mut inputs, mut constants) = (self.body().params.clone(), Vec::new());
        self.walk(Self::BODY, &mut |_, op| {
            if let OpKind::Data(data) = &op.kind {
                inputs.push(op.result(0));
                constants.push(data.clone());
            }
        });
        (inputs, constants)
    }

    /// How many times each value is used.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.value_count()];
        let mut count = |value: ValueId| counts[value.index()] += 1;
        self.body().ops.iter().for_each(|&op| self.walk_uses(&self[op], &mut count));
        self.body().yields.iter().copied().for_each(count);
        counts
    }

    fn add_value(&mut self, ty: Type, def: Def) -> ValueId {
        reserve(&mut self.values, 1);
        self.values.push((ty, def));
        ValueId::new(self.values.len() - 1)
    }

    pub fn constant(&mut self, constant: Constant) -> ValueId {
        *self.constants.entry(constant).or_insert_with(|| {
            self.values.push((constant.ty().into(), Def::Constant(constant)));
            ValueId::new(self.values.len() - 1)
        })
    }

    /// The constant that an operation gives, if its operands are constants and it does not fail.
    pub fn fold(&mut self, kind: &OpKind, operands: &[ValueId]) -> Option<ValueId> {
        let OpKind::Scalar(op) = kind else { return None };
        let constants = operands.iter().map(|&operand| self.as_constant(operand));
        let constants: SmallVec<[_; 3]> = constants.collect::<Option<_>>()?;
        Some(self.constant(op.evaluate(&constants)?))
    }

    /// An empty region, whose parameters are an index for each of `extents` and then `others`.
    pub fn add_region(&mut self, extents: &[ValueId], others: &[Type]) -> RegionId {
        let indices = extents.iter().map(|&extent| (Type::INDEX, Def::Index { extent }));
        let params = indices.chain(others.iter().map(|&ty| (ty, Def::Param)));
        let params = params.map(|(ty, def)| self.add_value(ty, def)).collect();
        self.regions.push(Region { params, ..Region::default() });
        RegionId::new(self.regions.len() - 1)
    }

    /// An operation that is in no region yet, or why it is ill-typed.
    pub fn try_add_op(
        &mut self,
        kind: OpKind,
        operands: &[ValueId],
        regions: &[RegionId],
        site: SiteId,
    ) -> Result<OpId, String> {
        let (id, first) = (OpId::new(self.ops.len()), self.values.len() as u32);
        for ty in self.result_types(&kind, operands, regions)? {
            self.add_value(ty, Def::Result(id));
        }
        let results = first..self.values.len() as u32;
        reserve(&mut self.ops, 1);
        self.ops.push(Op {
            kind,
            operands: operands.into(),
            regions: regions.into(),
            results,
            site,
        });
        Ok(id)
    }

    /// [`try_add_op`](Self::try_add_op), for the compiler's own operations.
    pub fn add_op(
        &mut self,
        kind: OpKind,
        operands: &[ValueId],
        regions: &[RegionId],
        site: SiteId,
    ) -> OpId {
        let added = self.try_add_op(kind, operands, regions, site);
        added.unwrap_or_else(|why| panic!("nikola built an ill-typed operation: {why}"))
    }

    pub(super) fn result_types(
        &self,
        kind: &OpKind,
        operands: &[ValueId],
        regions: &[RegionId],
    ) -> Result<SmallVec<[Type; 4]>, String> {
        let types: SmallVec<[Type; 4]> = operands.iter().map(|&value| self.ty(value)).collect();
        // Nearly every operation is scalar, and this spares those the allocator.
        if let (OpKind::Scalar(op), []) = (kind, regions)
            && let Some(ty) = op.result_type(&types)
        {
            return Ok(smallvec::smallvec![ty]);
        }
        let signatures: Vec<_> = regions.iter().map(|&region| self.signature(region)).collect();
        Ok(kind.result_types(&types, &signatures)?.into())
    }

    /// Replaces values wherever the operations and yields of `region` use them.
    pub fn substitute(&mut self, region: RegionId, replacements: &Map<ValueId, ValueId>) {
        let replace = |value: &mut ValueId| *value = *replacements.get(value).unwrap_or(value);
        for position in 0..self[region].ops.len() {
            let op = self[region].ops[position];
            self.ops[op.index()].operands.iter_mut().for_each(replace);
            for inner in self[op].regions.clone() {
                self.substitute(inner, replacements);
            }
        }
        self[region].yields.iter_mut().for_each(replace);
        for param in self[region].params.clone() {
            if let Def::Index { extent } = &mut self.values[param.index()].1 {
                replace(extent);
            }
        }
    }
}

impl Clone for Function {
    fn clone(&self) -> Self {
        let mut copy = self.successor();
        copy.values.extend_from_slice(&self.values);
        copy.ops.extend_from_slice(&self.ops);
        copy.regions.extend_from_slice(&self.regions);
        copy.constants.clone_from(&self.constants);
        copy
    }
}

impl Index<OpId> for Function {
    type Output = Op;

    #[inline]
    fn index(&self, op: OpId) -> &Op {
        &self.ops[op.index()]
    }
}

impl Index<RegionId> for Function {
    type Output = Region;

    #[inline]
    fn index(&self, region: RegionId) -> &Region {
        &self.regions[region.index()]
    }
}

impl IndexMut<RegionId> for Function {
    fn index_mut(&mut self, region: RegionId) -> &mut Region {
        &mut self.regions[region.index()]
    }
}
