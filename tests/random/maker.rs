//! Makes a random value of a wanted type, from the top down, so that all that it makes is used.

use crate::common::edges::random_word;
use crate::productions::{self, Production};
use fastrand::Rng;
use nikola_lang::library::{Traced, Value, array};
use nikola_lang::table::{Constant, ScalarType, Type};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

const MAX_NESTING: u32 = 2;

/// A type, and the most elements that the value may have.
#[derive(Clone, Copy)]
pub struct Want {
    pub ty: Type,
    pub room: usize,
}

impl From<ScalarType> for Want {
    fn from(scalar: ScalarType) -> Self {
        Self { ty: scalar.into(), room: 1 }
    }
}

#[derive(Clone, Copy)]
pub struct Made {
    pub value: Value,
    /// No input makes the product of its non-zero extents larger than this.
    pub room: usize,
    /// Arrays of one family have one shape, on most inputs.
    pub family: u64,
}

impl From<Value> for Made {
    fn from(value: Value) -> Self {
        assert!(!value.ty().is_array(), "an array needs its room and family");
        Self { value, room: 1, family: 0 }
    }
}

impl Made {
    pub fn shape(self) -> Vec<Value> {
        array::shape(&[self.value])
    }

    /// Another array of this one's shape.
    pub fn sibling(self, value: Value) -> Self {
        Self { value, ..self }
    }
}

/// What is the same throughout one program.
pub struct Setting {
    /// The types that most values have. A few types make for more sharing than all would.
    pub palette: Vec<ScalarType>,
    /// Whether loads, divisions and sizes are sometimes left to fail.
    pub is_reckless: bool,
    /// The steps that make a leaf in place of what they would. Shrinking adds to them.
    pub pruned: BTreeSet<u64>,
    /// The key and the production of each step that was taken, parents first.
    pub steps: RefCell<Vec<(u64, &'static str)>>,
}

#[derive(Clone, Copy)]
struct Known {
    key: u64,
    depth: i32,
    made: Made,
}

#[derive(Clone)]
pub struct Maker {
    pub rng: Rng,
    pub setting: Rc<Setting>,
    /// How many times over this place may repeat an operation. It keeps every run short.
    pub allowance: usize,
    /// The indices of the sweeps and loops around this place, and the family that each covers.
    pub positions: Vec<(Vec<Value>, u64)>,
    fuel: usize,
    /// How many calls of `step_or` are open.
    nesting: u32,
    depth: i32,
    known: Vec<Known>,
}

impl Maker {
    pub fn new(rng: Rng, setting: Rc<Setting>, fuel: usize, allowance: usize) -> Self {
        Self {
            rng,
            setting,
            allowance,
            positions: Vec::new(),
            fuel,
            nesting: 0,
            depth: 0,
            known: Vec::new(),
        }
    }

    /// One step. It draws from a stream of its own, so pruning it leaves the others as they were.
    pub fn make(&mut self, want: Want) -> Traced<Made> {
        self.make_by(want, None)
    }

    /// As [`make`](Self::make), by the production that is `chosen`, if one is.
    pub fn make_by(&mut self, want: Want, chosen: Option<&'static Production>) -> Traced<Made> {
        let key = self.rng.u64(..);
        let outer = (std::mem::replace(&mut self.rng, Rng::with_seed(key)), self.fuel);
        let stops = self.fuel == 0 || chosen.is_none() && self.chance(8);
        let made = if stops || self.setting.pruned.contains(&key) {
            self.leaf(want)?
        } else {
            let production = chosen.unwrap_or_else(|| self.production(want.ty));
            self.setting.steps.borrow_mut().push((key, production.name));
            self.fuel = self.fuel * self.rng.usize(30..70) / 100;
            let made = (production.make)(self, want)?;
            assert!(made.value.ty() == want.ty && made.room <= want.room, "{}", production.name);
            self.known.push(Known { key, depth: self.depth, made });
            made
        };
        (self.rng, self.fuel) = outer;
        Ok(made)
    }

    /// A step that is not a production. It gives `pruned` where it is not taken.
    pub fn step_or(
        &mut self,
        pruned: Made,
        step: impl FnOnce(&mut Self) -> Traced<Made>,
    ) -> Traced<Made> {
        let key = self.rng.u64(..);
        if self.nesting == MAX_NESTING || self.setting.pruned.contains(&key) {
            return Ok(pruned);
        }
        let outer =
            (std::mem::replace(&mut self.rng, Rng::with_seed(key)), self.fuel, self.nesting);
        self.setting.steps.borrow_mut().push((key, "step"));
        (self.fuel, self.nesting) = (self.fuel / 3, self.nesting + 1);
        let made = step(self);
        (self.rng, self.fuel, self.nesting) = outer;
        made
    }

    fn production(&mut self, ty: Type) -> &'static Production {
        let fitting = || productions::all().filter(|production| (production.fits)(ty));
        let mut ticket = self.rng.u32(..fitting().map(|production| production.weight).sum::<u32>());
        let wins = |production: &&Production| {
            ticket.checked_sub(production.weight).map(|rest| ticket = rest).is_none()
        };
        fitting().find(wins).expect("some production holds the ticket")
    }

    /// A value that is there already, or else the simplest that will do.
    fn leaf(&mut self, want: Want) -> Traced<Made> {
        let ty = want.ty.scalar;
        if want.ty.is_array() {
            self.fuel = 0;
            let fits = |made: Made| made.value.ty() == want.ty && made.room <= want.room;
            return self.pick(fits).map_or_else(|| productions::plain_array(self, want), Ok);
        }
        if self.chance(15) {
            return Ok(self.constant(ty).into());
        }
        let exact =
            if self.chance(60) { self.pick(|made| made.value.ty() == want.ty) } else { None };
        let any = exact.or_else(|| self.pick(|made| !made.value.ty().is_array()));
        let value = any.expect("every program has a scalar parameter").value;
        Ok(match (ty, value.scalar()) {
            (ScalarType::Bool, from) if from.is_float() => value.lt(self.constant(from)),
            (ScalarType::Bool, from) if from.is_int() => (value & self.rng.i128(1..4)).equals(0),
            _ => value.cast(ty),
        }
        .into())
    }

    /// A known value, most likely from an inner scope, since those vary from lane to lane. Each
    /// candidate draws its own lot, so that losing one to pruning seldom changes the winner.
    pub fn pick(&mut self, fits: impl Fn(Made) -> bool) -> Option<Made> {
        let draw = self.rng.u64(..);
        let lot =
            |known: &&Known| Rng::with_seed(known.key ^ draw).f64().ln() / 6f64.powi(known.depth);
        let candidates = self.known.iter().filter(|known| fits(known.made));
        candidates.max_by(|a, b| lot(a).total_cmp(&lot(b))).map(|known| known.made)
    }

    /// Lets later steps use `made`.
    pub fn learn(&mut self, made: impl Into<Made>) {
        self.known.push(Known { key: self.rng.u64(..), depth: self.depth, made: made.into() });
    }

    /// The maker of a region that runs up to `repeats` times.
    pub fn region(&mut self, repeats: usize) -> Self {
        let allowance = (self.allowance / repeats.max(1)).max(1);
        Self { rng: self.rng.fork(), allowance, ..self.clone() }
    }

    /// This maker, inside a region that has these scalar parameters.
    pub fn with(&self, params: &[Value]) -> Self {
        let mut inner = self.clone();
        inner.depth += i32::from(!params.is_empty());
        params.iter().for_each(|&param| inner.learn(param));
        inner
    }

    /// This maker, inside a sweep or loop that is at `indices` of the arrays of `family`.
    pub fn at(&self, indices: &[Value], family: u64) -> Self {
        let mut inner = self.with(indices);
        inner.positions.push((indices.to_vec(), family));
        inner
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// Whether to leave out a guard.
    pub fn dares(&mut self) -> bool {
        self.chance(35) && self.setting.is_reckless
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub fn type_where(&mut self, fits: impl Fn(ScalarType) -> bool) -> ScalarType {
        let usual: Vec<_> = self.setting.palette.iter().copied().filter(|&ty| fits(ty)).collect();
        let all: Vec<_> = ScalarType::ALL.into_iter().filter(|&ty| fits(ty)).collect();
        let is_usual = self.chance(85) && !usual.is_empty();
        self.choose(if is_usual { &usual } else { &all })
    }

    pub fn any_type(&mut self) -> ScalarType {
        self.type_where(|_| true)
    }

    pub fn any_rank(&mut self) -> usize {
        self.choose(&[1, 1, 1, 1, 1, 1, 2, 2, 2, 3])
    }

    pub fn constant(&mut self, ty: ScalarType) -> Value {
        Constant::from_bits(ty, random_word(&mut self.rng, ty, 30)).into()
    }

    pub fn scalar(&mut self, ty: ScalarType) -> Traced<Value> {
        Ok(self.make(ty.into())?.value)
    }

    pub fn scalars(&mut self, types: &[ScalarType]) -> Traced<Vec<Value>> {
        types.iter().map(|&ty| self.scalar(ty)).collect()
    }

    /// An array that this place can afford to sweep, of at most `room` elements.
    pub fn array(&mut self, ty: ScalarType, rank: usize, room: usize) -> Traced<Made> {
        self.make(Want { ty: Type::new(ty, rank), room: room.min(self.allowance) })
    }

    /// As [`array`](Self::array), of whichever type is at hand.
    pub fn any_array(&mut self, rank: usize, room: usize) -> Traced<Made> {
        let limit = room.min(self.allowance);
        let at_hand = self.pick(|made| made.value.ty().rank() == rank && made.room <= limit);
        match at_hand {
            Some(made) if self.chance(50) => Ok(made),
            _ => {
                let ty = self.any_type();
                self.array(ty, rank, room)
            }
        }
    }

    /// An `i64` from 0 to `bound`, which may differ from lane to lane.
    pub fn up_to(&mut self, bound: usize) -> Traced<Value> {
        let ty = self.type_where(ScalarType::is_int);
        let wide = self.scalar(ty)?.cast(ScalarType::U64);
        Ok((wide % (bound as i128 + 1)).cast(ScalarType::I64))
    }
}
