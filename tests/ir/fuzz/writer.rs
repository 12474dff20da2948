//! Writes well-typed text at random. It heeds only the type rules, so it makes programs that the
//! library never would: any mix of sinks, unchecked indices, and sizes below zero.

use fastrand::Rng;
use nikola_lang::table::{MAX_RANK, ScalarOp, ScalarType, Type};

const EDGES: [i128; 10] =
    [-1, -3, 64, 1000, 1 << 20, 1 << 31, 1 << 40, 1 << 62, i64::MAX as i128, i64::MIN as i128];

pub fn program(rng: &mut Rng) -> String {
    let scalars = [ScalarType::I64, rng.choice(ScalarType::ALL).unwrap(), ScalarType::F32];
    let fuel = rng.usize(2..40);
    let mut writer = Writer { rng, scalars, fuel, names: 0, scope: vec![], text: String::new() };
    let types = writer.some(4, Writer::ty);
    let params = types.into_iter().map(|ty| format!("{}: {ty}", writer.define(&[ty])));
    let params = params.collect::<Vec<_>>().join(", ");
    let results = writer.some(3, Writer::ty);
    format!("nikola 1\nfn({params}) {}\n", writer.block("return", &results))
}

pub(super) struct Writer<'r> {
    pub rng: &'r mut Rng,
    /// A program keeps to a few types, so that its values meet.
    scalars: [ScalarType; 3],
    /// How many more operations it may write by choice.
    fuel: usize,
    names: usize,
    scope: Vec<(String, Type)>,
    /// The statements of the open block.
    text: String,
}

impl Writer<'_> {
    /// One to `most` things, and more often few.
    pub fn some<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count = self.rng.usize(1..=most).min(self.rng.usize(1..=most));
        (0..count).map(|_| make(self)).collect()
    }

    pub fn scalar(&mut self) -> ScalarType {
        self.rng.choice(self.scalars).unwrap()
    }

    fn ty(&mut self) -> Type {
        Type::new(self.scalar(), self.rng.choice([0, 0, 1, 1, 1, 2, 2, 3]).unwrap())
    }

    /// Brings a name into scope for each type, and lists them.
    pub fn define(&mut self, types: &[Type]) -> String {
        let names: Vec<_> = (0..types.len()).map(|k| format!("v{}", self.names + k)).collect();
        self.names += types.len();
        self.scope.extend(names.iter().cloned().zip(types.iter().copied()));
        names.join(", ")
    }

    /// Writes a statement, and gives the name of its first result.
    pub fn emit(&mut self, results: &[Type], operation: String) -> String {
        let names = self.define(results);
        self.text += &format!("{names} = {operation}\n");
        names.split(',').next().unwrap().into()
    }

    /// What `write` gives, with its names out of scope again.
    pub fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.len();
        let text = write(self);
        self.scope.truncate(outer);
        text
    }

    pub fn block(&mut self, ending: &str, yields: &[Type]) -> String {
        self.scoped(|this| {
            let outer = std::mem::take(&mut this.text);
            while this.fuel > 0 && this.rng.u8(..3) == 0 {
                let ty = this.ty();
                this.fresh(ty);
            }
            let yields = this.values(yields);
            format!("{{\n{}{ending} {yields}\n}}", std::mem::replace(&mut this.text, outer))
        })
    }

    pub fn values(&mut self, types: &[Type]) -> String {
        types.iter().map(|&ty| self.value(ty)).collect::<Vec<_>>().join(", ")
    }

    pub fn value(&mut self, ty: Type) -> String {
        if self.fuel > 0 && self.rng.u8(..5) < 2 {
            return self.fresh(ty);
        }
        match self.recent(|other| other == ty) {
            Some((name, _)) if ty.is_array() || self.rng.u8(..5) > 0 => name,
            _ if ty.is_array() => self.fresh(ty),
            _ => self.literal(ty.scalar),
        }
    }

    fn recent(&mut self, fits: impl Fn(Type) -> bool) -> Option<(String, Type)> {
        let fitting: Vec<_> = self.scope.iter().rev().filter(|(_, ty)| fits(*ty)).collect();
        let rng = &mut self.rng;
        let mut place = || rng.usize(..fitting.len().max(1));
        fitting.get(place().min(place())).copied().cloned()
    }

    fn literal(&mut self, ty: ScalarType) -> String {
        let is_edge = self.rng.u8(..4) == 0;
        let whole = if is_edge { self.rng.choice(EDGES).unwrap() } else { self.rng.i128(0..5) };
        match ty {
            ScalarType::Bool => self.rng.bool().to_string(),
            _ if ty.is_int() => format!("{}_{ty}", whole.clamp(ty.range().0, ty.range().1)),
            _ if is_edge => format!("{}_{ty}", self.rng.choice(["nan", "-inf", "-0.0"]).unwrap()),
            _ => format!("{whole}_{ty}"),
        }
    }

    /// Most often an array's own, which is what the passes and schedules look for.
    pub fn extent(&mut self) -> String {
        match self.recent(Type::is_array).filter(|_| self.rng.u8(..3) > 0) {
            Some((array, ty)) => format!("extent({array}, {})", self.rng.usize(..ty.rank())),
            None => self.value(Type::INDEX),
        }
    }

    fn index(&mut self) -> String {
        let index = self.value(Type::INDEX);
        match self.rng.u8(..10) {
            0 | 1 => format!("{index} + {}", self.literal(ScalarType::I64)),
            2 => format!("{index} * {} + {}", self.extent(), self.value(Type::INDEX)),
            3 => format!("max(0, min({index} - 1, {} - 1))", self.extent()),
            _ => index,
        }
    }

    fn fresh(&mut self, ty: Type) -> String {
        let has_fuel = self.fuel > 0;
        self.fuel = self.fuel.saturating_sub(1);
        let operation = match self.rng.u8(..20) {
            0..3 if has_fuel => return self.control(ty),
            3..6 if has_fuel => return self.sweep(ty),
            6 if has_fuel => format!("print({}, \"a \\\\\\n */ %s\")", self.value(ty)),
            7..11 if ty.is_array() => self.array(ty),
            _ if ty.is_array() => return if has_fuel { self.sweep(ty) } else { self.data(ty) },
            7..13 => {
                let rank = self.recent(|other| other.is_array() && other.scalar == ty.scalar);
                let rank = rank.map_or(1, |(_, array)| array.rank());
                let at: Vec<_> = (0..rank).map(|_| self.index()).collect();
                format!("{}[{}]", self.value(Type::new(ty.scalar, rank)), at.join(", "))
            }
            13 => {
                let (index, extent) = (self.index(), self.extent());
                let value = self.value(ty);
                format!("require(within({index}, {extent}), {value}) index({index}, {extent})")
            }
            _ => self.arithmetic(ty),
        };
        self.emit(&[ty], operation)
    }

    fn data(&mut self, ty: Type) -> String {
        let elements: Vec<_> = (0..self.rng.usize(..5)).map(|_| self.literal(ty.scalar)).collect();
        let flat = format!("data({})[{}]", ty.scalar, elements.join(", "));
        let reshaped =
            format!("reshape({flat}{}, {})", ", 1".repeat(ty.rank() - 1), elements.len());
        self.emit(&[ty], if ty.rank() == 1 { flat } else { reshaped })
    }

    fn array(&mut self, ty: Type) -> String {
        match self.rng.u8(..3) {
            0 if ty == Type::new(ScalarType::I64, 1) => {
                format!("argsort({})", self.value(Type::new(ScalarType::U16, 1)))
            }
            0 if ty.scalar.is_int() && ty == Type::new(ty.scalar.unsigned(), 1) => {
                format!("sort({})", self.value(ty))
            }
            1 => self.data(ty),
            _ => {
                let source = Type::new(ty.scalar, self.rng.choice([1, 1, 2, MAX_RANK]).unwrap());
                let extents: Vec<_> = (0..ty.rank()).map(|_| self.extent()).collect();
                format!("reshape({}, {})", self.value(source), extents.join(", "))
            }
        }
    }

    fn arithmetic(&mut self, ty: Type) -> String {
        let common = ["add", "mul", "sub", "exp"].map(|name| ScalarOp::named(name).unwrap());
        for _ in 0..4 {
            let ops = if self.rng.bool() { ScalarOp::PLAIN } else { &common };
            let op = *self.rng.choice(ops).unwrap();
            let operand = if op.is_comparison() { self.scalar().into() } else { ty };
            let mut operands = vec![operand; op.arity()];
            if op == ScalarOp::Select {
                operands[0] = Type::BOOL;
            }
            if op.result_type(&operands) == Some(ty) {
                return format!("{}({})", op.name(), self.values(&operands));
            }
        }
        let source = self.scalar().into();
        match (self.value(source), ty) {
            (value, Type::BOOL) => format!("{value} < {}", self.value(source)),
            (value, _) if source == Type::BOOL => format!("({value} as u8) as {ty}"),
            (value, _) => format!("{value} as {ty}"),
        }
    }

    fn control(&mut self, first: Type) -> String {
        let mut state = self.some(3, Self::ty);
        state[0] = first;
        let kind = self.rng.u8(..3);
        let operation = if kind == 0 {
            let condition = self.value(Type::BOOL);
            let [yes, no] = [(); 2].map(|()| self.block("yield", &state));
            format!("if {condition} {yes} else {no}")
        } else {
            let count = self.extent();
            let starts: Vec<_> = state.iter().map(|&ty| self.value(ty)).collect();
            self.scoped(|this| {
                let bind = |(&ty, start)| format!("{} = {start}", this.define(&[ty]));
                let bindings = state.iter().zip(starts).map(bind).collect::<Vec<_>>().join(", ");
                let head = match kind {
                    1 => format!("for {} in {count} with {bindings}", this.define(&[Type::INDEX])),
                    _ => format!("while {bindings} {} do", this.block("yield", &[Type::BOOL])),
                };
                format!("{head} {}", this.block("yield", &state))
            })
        };
        self.emit(&state, operation)
    }
}
