//! The scalar operations: names, types, costs, and which can fail. `evaluate` has their values.

use super::{ScalarType, Type};

/// The operand types that an operation takes.
#[derive(Clone, Copy)]
enum Domain {
    Any,
    Number,
    Float,
    Int,
    IntOrBool,
    Index,
}

impl Domain {
    fn holds(self, ty: ScalarType) -> bool {
        match self {
            Self::Any => true,
            Self::Number => ty != ScalarType::Bool,
            Self::Float => ty.is_float(),
            Self::Int => ty.is_int(),
            Self::IntOrBool => !ty.is_float(),
            Self::Index => ty == ScalarType::I64,
        }
    }
}

struct Row {
    name: &'static str,
    arity: usize,
    domain: Domain,
    cost: u32,
}

macro_rules! scalar_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $arity:literal $domain:ident $cost:literal;)*) => {
        /// An operation on scalars. All operands have one type, save the first of `Select`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ScalarOp {
            $($(#[$doc])* $op,)*
            /// Rust's `as`.
            Cast(ScalarType),
            /// The same bits as another type of that size. A NaN may show any of its encodings,
            /// so `to_bits` applies `CanonicalNan` first.
            Bitcast(ScalarType),
            /// Stands for its definition in the library, until that is expanded.
            Math(MathFunction),
        }
        crate::packed!(enum ScalarOp { $($op,)* Cast(to), Bitcast(to), Math(function) });

        impl ScalarOp {
            /// The operations that carry no type or function.
            pub const PLAIN: &[Self] = &[$(Self::$op),*];

            #[inline]
            fn row(self) -> Row {
                let (name, arity, domain, cost) = match self {
                    $(Self::$op => ($name, $arity, Domain::$domain, $cost),)*
                    Self::Cast(_) => ("cast", 1, Domain::Any, 1),
                    Self::Bitcast(_) => ("bitcast", 1, Domain::Number, 0),
                    Self::Math(function) => (function.name(), function.arity(), Domain::Float, 24),
                };
                Row { name, arity, domain, cost }
            }
        }
    };
}

// Name, operands, their types, and cost in additions.
scalar_ops! {
    Neg "neg" 1 Number 1;
    Not "not" 1 IntOrBool 1;
    Abs "abs" 1 Number 1;
    Sqrt "sqrt" 1 Float 10;
    Floor "floor" 1 Float 1;
    Ceil "ceil" 1 Float 1;
    Trunc "trunc" 1 Float 1;
    RoundEven "round_ties_even" 1 Float 1;
    /// The operand, with any NaN in its one canonical encoding.
    CanonicalNan "canonical_nan" 1 Float 2;
    /// In the operand's type.
    CountOnes "count_ones" 1 Int 8;
    /// In the operand's type.
    LeadingZeros "leading_zeros" 1 Int 8;
    Add "add" 2 Number 1;
    Sub "sub" 2 Number 1;
    Mul "mul" 2 Number 1;
    Div "div" 2 Number 8;
    Rem "rem" 2 Number 16;
    Min "min" 2 Number 1;
    Max "max" 2 Number 1;
    And "and" 2 IntOrBool 1;
    Or "or" 2 IntOrBool 1;
    Xor "xor" 2 IntOrBool 1;
    Shl "shl" 2 Int 1;
    Shr "shr" 2 Int 1;
    Lt "lt" 2 Any 1;
    Le "le" 2 Any 1;
    Gt "gt" 2 Any 1;
    Ge "ge" 2 Any 1;
    Eq "eq" 2 Any 1;
    Ne "ne" 2 Any 1;
    /// `within(i, n)` is `0 <= i && i < n`.
    Within "within" 2 Index 1;
    /// Rounds once.
    MulAdd "mul_add" 3 Float 1;
    /// Uses all three operands.
    Select "select" 3 Any 1;
}

impl ScalarOp {
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The operation called `name`, of those that carry no type.
    pub fn named(name: &str) -> Option<Self> {
        let math = MathFunction::ALL.iter().map(|&function| Self::Math(function));
        Self::PLAIN.iter().copied().chain(math).find(|op| op.name() == name)
    }

    pub fn arity(self) -> usize {
        self.row().arity
    }

    /// A rough price, in additions.
    pub fn cost(self) -> u32 {
        self.row().cost
    }

    pub fn is_comparison(self) -> bool {
        use ScalarOp::*;
        matches!(self, Lt | Le | Gt | Ge | Eq | Ne | Within)
    }

    pub fn commutes(self) -> bool {
        use ScalarOp::*;
        matches!(self, Add | Mul | Min | Max | And | Or | Xor | Eq | Ne)
    }

    /// Whether it fails on operands of type `ty` when the second is zero. Nothing else fails.
    pub fn divides_ints(self, ty: ScalarType) -> bool {
        matches!(self, Self::Div | Self::Rem) && ty.is_int()
    }

    /// `None` if the operation does not take these operands.
    #[inline]
    pub fn result_type(self, operands: &[Type]) -> Option<Type> {
        let row = self.row();
        let alike = match (self, operands) {
            _ if operands.len() != row.arity => return None,
            (Self::Select, [Type::BOOL, arms @ ..]) => arms,
            (Self::Select, _) => return None,
            _ => operands,
        };
        let ty = alike[0].scalar;
        if !row.domain.holds(ty) || alike.iter().any(|&other| other != ty.into()) {
            return None;
        }
        match self {
            Self::Cast(to) | Self::Bitcast(to) if to == ScalarType::Bool => None,
            Self::Bitcast(to) if to.size() != ty.size() => None,
            Self::Cast(to) | Self::Bitcast(to) => Some(to.into()),
            _ if self.is_comparison() => Some(Type::BOOL),
            _ => Some(ty.into()),
        }
    }
}

macro_rules! math_functions {
    ($($function:ident $name:literal $arity:literal;)*) => {
        /// A function that `library::math` defines from the other operations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MathFunction { $($function),* }
        crate::packed!(enum MathFunction { $($function),* });

        impl MathFunction {
            pub const ALL: &[Self] = &[$(Self::$function),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$function => $name),* }
            }

            pub fn arity(self) -> usize {
                match self { $(Self::$function => $arity),* }
            }
        }
    };
}

math_functions! {
    Exp "exp" 1;
    Exp2 "exp2" 1;
    ExpM1 "exp_m1" 1;
    Ln "ln" 1;
    Log2 "log2" 1;
    Log10 "log10" 1;
    Ln1p "ln_1p" 1;
    Log "log" 2;
    Powf "powf" 2;
    Cbrt "cbrt" 1;
    Hypot "hypot" 2;
    Sin "sin" 1;
    Cos "cos" 1;
    Tan "tan" 1;
    Asin "asin" 1;
    Acos "acos" 1;
    Atan "atan" 1;
    Atan2 "atan2" 2;
    Sinh "sinh" 1;
    Cosh "cosh" 1;
    Tanh "tanh" 1;
    Asinh "asinh" 1;
    Acosh "acosh" 1;
    Atanh "atanh" 1;
    Erf "erf" 1;
}
