//! A scalar of the program across the lanes of a group.

use super::Lowerer;
use crate::ir::{Constant, ScalarOp, ScalarType};
use crate::kernel::{Expr, Kind, LoopId, Var, Writer, call};

/// The elements that the code being written handles at once.
#[derive(Clone)]
pub struct Group {
    /// A power of two. With 1, all code is scalar.
    pub lanes: usize,
    /// How many leading lanes hold elements, if not all do.
    pub count: Option<Var>,
    /// With a count: each lane's number, or for one that holds no element, that of the last which does.
    pub nearest: Vec<Var>,
    /// The lanes that are active, if not all are.
    pub mask: Option<Lanes>,
    /// Whether a branch or a loop has narrowed the mask.
    pub has_diverged: bool,
    /// The loop to leave in order to hand these elements to the careful copy.
    pub give_up: Option<LoopId>,
}

impl Group {
    pub const SCALAR: Self = Self::full(1);

    pub const fn full(lanes: usize) -> Self {
        Self {
            lanes,
            count: None,
            nearest: Vec::new(),
            mask: None,
            has_diverged: false,
            give_up: None,
        }
    }
}

#[derive(Clone)]
pub struct Lanes {
    pub ty: ScalarType,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    /// One variable or constant for all lanes.
    Uniform(Expr),
    /// An `i64` that is `base + stride * lane`, wrapping. A load through it needs no gather.
    Affine { base: Expr, stride: i64 },
    /// As many vectors as the lanes need; lanes past those hold junk. A `bool` is a mask, of
    /// whichever width it was made in.
    Varying(Vec<Var>),
}

impl Lanes {
    pub fn uniform(ty: ScalarType, value: impl Into<Expr>) -> Self {
        Self { ty, form: Form::Uniform(value.into()) }
    }

    pub fn constant(constant: Constant) -> Self {
        Self::uniform(constant.ty(), constant)
    }

    pub fn index(value: impl Into<Expr>) -> Self {
        Self::uniform(ScalarType::I64, value)
    }

    pub fn as_uniform(&self) -> Option<&Expr> {
        if let Form::Uniform(value) = &self.form { Some(value) } else { None }
    }

    /// The value of one that is known to be uniform.
    pub fn scalar(&self) -> Expr {
        self.as_uniform().expect("this is scalar code").clone()
    }

    /// The base and stride of one that is uniform or affine.
    pub fn as_affine(&self) -> Option<(&Expr, i64)> {
        match &self.form {
            Form::Uniform(base) => Some((base, 0)),
            Form::Affine { base, stride } => Some((base, *stride)),
            Form::Varying(_) => None,
        }
    }

    /// The type of its vectors' lanes, where it has vectors.
    pub fn lane_type(&self) -> Option<ScalarType> {
        if let Form::Varying(parts) = &self.form { Some(parts[0].kind.scalar()) } else { None }
    }

    /// The type of lanes that suits it best.
    pub fn natural_type(&self) -> ScalarType {
        self.lane_type().unwrap_or(if self.ty == ScalarType::Bool {
            ScalarType::I32
        } else {
            self.ty
        })
    }
}

pub fn splat(ty: ScalarType, value: impl Into<Expr>) -> Expr {
    call("splat", &[Kind::Vector(ty)], [value.into()])
}

/// `base + stride * lane`, wrapping.
pub fn affine_at(base: &Expr, stride: i64, lane: Expr) -> Expr {
    let apply = |op, a, b| Expr::Apply(op, Kind::INDEX, vec![a, b]);
    let step = match lane.as_constant() {
        Some(lane) if lane.is(0) || stride == 0 => return base.clone(),
        Some(lane) => Constant::index(stride.wrapping_mul(lane.as_int() as i64)).into(),
        None if stride == 1 => lane,
        None => apply(ScalarOp::Mul, lane, Constant::index(stride).into()),
    };
    apply(ScalarOp::Add, base.clone(), step)
}

impl Lowerer<'_> {
    pub(super) fn per_vector(&self, ty: ScalarType) -> usize {
        self.width / ty.size()
    }

    pub(super) fn part_count(&self, ty: ScalarType) -> usize {
        self.group.lanes.div_ceil(self.per_vector(ty))
    }

    pub(super) fn in_group<R>(&mut self, group: Group, write: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.group, group);
        let written = write(self);
        self.group = outer;
        written
    }

    pub(super) fn name_uniform(&mut self, ty: ScalarType, value: Expr) -> Lanes {
        Lanes::uniform(ty, self.declare("x", Kind::Scalar(ty), value))
    }

    /// A `ty` that is held in these vectors of `lane_type`.
    pub(super) fn name_parts(
        &mut self,
        ty: ScalarType,
        lane_type: ScalarType,
        parts: Vec<Expr>,
    ) -> Lanes {
        let role = if ty == ScalarType::Bool { "m" } else { "v" };
        let parts = parts.into_iter().map(|part| self.declare(role, Kind::Vector(lane_type), part));
        Lanes { ty, form: Form::Varying(parts.collect()) }
    }

    /// Vectors of `ty` whose lanes are `lane(0)`, `lane(1)` and so on.
    pub(super) fn lane_by_lane(&self, ty: ScalarType, lane: impl Fn(usize) -> Expr) -> Vec<Expr> {
        let lanes: Vec<_> = (0..self.group.lanes).map(lane).collect();
        lanes
            .chunks(self.per_vector(ty))
            .map(|part| Expr::List(Kind::Vector(ty), part.to_vec()))
            .collect()
    }

    /// `base + stride * lane` in the integer type `ty`.
    pub(super) fn ramp(&self, ty: ScalarType, base: Expr, stride: i64) -> Vec<Expr> {
        let steps = self.lane_by_lane(ty, |lane| {
            Constant::from_int(ty, i128::from(stride) * lane as i128).into()
        });
        let from_base =
            |steps| Expr::Apply(ScalarOp::Add, Kind::Vector(ty), vec![splat(ty, &base), steps]);
        steps.into_iter().map(from_base).collect()
    }

    /// Its vectors, with lanes of `lane_type`. That is its own type, or for a `bool`, any mask's.
    pub(super) fn parts(&mut self, value: &Lanes, lane_type: ScalarType) -> Vec<Expr> {
        match &value.form {
            Form::Uniform(scalar) if value.ty == ScalarType::Bool => {
                let filled =
                    Expr::Apply(ScalarOp::Neg, Kind::Scalar(lane_type), vec![scalar.clone()]);
                vec![splat(lane_type, filled); self.part_count(lane_type)]
            }
            Form::Uniform(scalar) => vec![splat(lane_type, scalar); self.part_count(lane_type)],
            Form::Affine { base, stride } => self.ramp(lane_type, base.clone(), *stride),
            Form::Varying(parts) => {
                self.resize_ints(parts, lane_type).into_iter().map(Expr::from).collect()
            }
        }
    }

    /// The value in one lane.
    pub(super) fn lane(&self, value: &Lanes, lane: usize) -> Expr {
        match &value.form {
            Form::Uniform(scalar) => scalar.clone(),
            Form::Affine { base, stride } => affine_at(base, *stride, lane.into()),
            Form::Varying(parts) => {
                let each = self.per_vector(parts[0].kind.scalar());
                let held = parts[lane / each].at(lane % each);
                if value.ty == ScalarType::Bool { held.differs(0) } else { held }
            }
        }
    }

    /// The value whose lanes are these of `value`, in a group of that many. Each of its vectors
    /// must draw on two at most.
    pub(super) fn pick_lanes(&mut self, value: &Lanes, picks: &[usize]) -> Lanes {
        if let [lane] = picks {
            return self.name_uniform(value.ty, self.lane(value, *lane));
        }
        let lane_type = value.natural_type();
        let (parts, each) = (self.parts(value, lane_type), self.per_vector(lane_type));
        let chunk = 16 / lane_type.size();
        let shuffle = |picks: &[usize]| {
            let (low, high) = picks.iter().fold((usize::MAX, 0), |(low, high), pick| {
                (low.min(pick / each), high.max(pick / each))
            });
            let lanes: Vec<_> = picks
                .iter()
                .map(|pick| pick % each + if pick / each == low { 0 } else { each })
                .collect();
            // The lanes that will hold junk get whatever makes the shuffle cheapest.
            let is_in_place = lanes.iter().enumerate().all(|(lane, &pick)| lane == pick);
            let is_in_chunk = lanes.len() <= chunk && lanes.iter().all(|&pick| pick < chunk);
            let lane = |lane: usize| {
                lanes[lane % lanes.len()] + if is_in_chunk { lane / chunk * chunk } else { 0 }
            };
            match is_in_place {
                true => parts[low].clone(),
                false => Expr::Shuffle(
                    lane_type,
                    Box::new([parts[low].clone(), parts[high].clone()]),
                    (0..each).map(lane).collect(),
                ),
            }
        };
        self.name_parts(value.ty, lane_type, picks.chunks(each).map(shuffle).collect())
    }

    /// The value whose lanes are those of `evens` and `odds` in turn, in a group twice as large.
    pub(super) fn zip_lanes(&mut self, evens: &Lanes, odds: &Lanes) -> Lanes {
        let lane_type = odds.lane_type().unwrap_or(evens.natural_type());
        let (pairs, each) = (
            [self.parts(evens, lane_type), self.parts(odds, lane_type)],
            self.per_vector(lane_type),
        );
        let zipped = |part: usize| {
            let lanes = (0..each).map(|lane| part % 2 * each / 2 + lane / 2 + lane % 2 * each);
            Expr::Shuffle(
                lane_type,
                Box::new([0, 1].map(|side| pairs[side][part / 2].clone())),
                lanes.collect(),
            )
        };
        self.name_parts(
            evens.ty,
            lane_type,
            (0..(2 * self.group.lanes).div_ceil(each)).map(zipped).collect(),
        )
    }

    /// Whether any lane of the group holds. The mask of active lanes plays no part.
    pub(super) fn any(&mut self, mask: &Lanes) -> Expr {
        if let Some(holds) = mask.as_uniform() {
            return holds.clone();
        }
        let union =
            self.parts_in_group(mask).into_iter().reduce(|a, b| a | b).expect("a mask has a part");
        call("any", &[], [union.cast(Kind::Vector(ScalarType::I8))])
    }

    /// The vectors of a mask that varies, with no junk in the lanes past the group's.
    pub(super) fn parts_in_group(&mut self, mask: &Lanes) -> Vec<Expr> {
        let ty = mask.natural_type();
        let mut parts = self.parts(mask, ty);
        if self.group.lanes < self.per_vector(ty) {
            let in_group = self.lane_by_lane(ty, |_| Constant::from_int(ty, -1).into());
            parts[0] = &parts[0] & &in_group[0];
        }
        parts
    }

    /// The active lanes where `condition` holds.
    pub(super) fn active_where(&mut self, condition: &Lanes) -> Lanes {
        match self.group.mask.clone() {
            Some(mask) => self.apply(ScalarOp::And, &[condition.clone(), mask]),
            None => condition.clone(),
        }
    }

    /// A type that can count the group's lanes, and is as wide as those that it mostly has.
    pub(super) fn mask_type(&self) -> ScalarType {
        let least = if self.group.lanes > i8::MAX as usize { 2 } else { 1 };
        ScalarType::int((self.width / self.vector_lanes).clamp(least, 8), true)
    }

    /// 0, 1, 2 and so on.
    pub(super) fn lane_numbers(&mut self, ty: ScalarType) -> Lanes {
        let numbers = self.lane_by_lane(ty, |lane| Constant::from_int(ty, lane as i128).into());
        self.name_parts(ty, ty, numbers)
    }

    /// A group of `count` elements, in `lanes` lanes.
    pub(super) fn partial_group(&mut self, lanes: usize, count: Var) -> Group {
        let mask = self.in_group(Group::full(lanes), |this| {
            let ty = this.mask_type();
            let limit = Lanes::uniform(ty, Expr::from(count).cast(Kind::Scalar(ty)));
            let numbers = this.lane_numbers(ty);
            this.apply(ScalarOp::Lt, &[numbers, limit])
        });
        let nearest =
            (0..lanes).map(|lane| self.declare_index("lane", (count - 1).min(lane))).collect();
        Group { count: Some(count), nearest, mask: Some(mask), ..Group::full(lanes) }
    }
}
