//! The operators, each written in the language. None has code of its own in any back end.

mod call;
mod convolution;
mod elementwise;
mod indexing;
mod making;
mod normalising;
mod padding;
mod pooling;
mod products;
mod reductions;
mod shapes;
mod window;

pub use call::Call;

use crate::tensor::Tensor;
use nikola_lang::library::Traced;
use nikola_lang::table::{MathFunction, ScalarOp};

pub const NEWEST_OPSET: i64 = 29;

type Outputs = Traced<Vec<Tensor>>;

pub struct Operator {
    pub name: &'static str,
    /// The first opset in which it means what is written here. It is 9 or less, unless the operator is newer.
    pub since: i64,
    attributes: &'static str,
    /// The positions of the inputs that must be known while importing.
    pub fixed: &'static [usize],
    pub trace: fn(&Call) -> Outputs,
}

impl Operator {
    pub fn takes(&self, attribute: &str) -> bool {
        self.attributes.split_whitespace().any(|name| name == attribute)
    }

    /// Whether it needs the elements of this input, and not only its type or shape.
    pub fn reads(&self, position: usize) -> bool {
        !matches!((self.name, position), ("Shape" | "Size", 0) | ("CastLike", 1))
    }
}

pub fn named(name: &str) -> Option<&'static Operator> {
    OPERATORS.iter().find(|operator| operator.name == name)
}

macro_rules! operators {
    ($($name:ident $since:literal $attributes:literal [$($fixed:literal),*] $trace:expr;)*) => {
        const OPERATORS: &[Operator] = &[$(Operator {
            name: stringify!($name),
            since: $since,
            attributes: $attributes,
            fixed: &[$($fixed),*],
            trace: $trace,
        }),*];
    };
}

/// What stands for the `Log` of a `ReduceSum` of an `Exp`.
pub const LOG_SUM_EXP: Operator = Operator {
    name: "Log",
    since: 6,
    attributes: "axes keepdims noop_with_empty_axes",
    fixed: &[1],
    trace: |call| reductions::by_axes(call, reductions::log_sum_exp),
};

// Name, first opset, attributes, inputs to fix, and definition.
operators! {
    Abs 6 "" [] |call| elementwise::primitive(call, ScalarOp::Abs);
    Add 7 "" [] |call| elementwise::primitive(call, ScalarOp::Add);
    And 7 "" [] |call| elementwise::logical(call, ScalarOp::And);
    ArgMax 1 "axis keepdims select_last_index" [] |call| reductions::position_of(call, ScalarOp::Gt);
    ArgMin 1 "axis keepdims select_last_index" [] |call| reductions::position_of(call, ScalarOp::Lt);
    AveragePool 7 "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides" [] pooling::average;
    BatchNormalization 9 "epsilon momentum training_mode" [] normalising::batch;
    Cast 6 "round_mode saturate to" [] elementwise::cast;
    CastLike 15 "round_mode saturate" [] elementwise::cast_like;
    Clip 6 "max min" [] elementwise::clip;
    Concat 4 "axis" [] indexing::concat;
    Constant 1 "value value_float value_floats value_int value_ints" [] making::constant;
    ConstantOfShape 9 "value" [] making::constant_of_shape;
    Conv 1 "auto_pad dilations group kernel_shape pads strides" [] convolution::convolve;
    CumSum 11 "exclusive reverse" [1] reductions::cumulative_sum;
    Div 7 "" [] |call| elementwise::primitive(call, ScalarOp::Div);
    Dropout 7 "ratio seed" [2] elementwise::dropout;
    Equal 7 "" [] |call| elementwise::primitive(call, ScalarOp::Eq);
    Erf 9 "" [] |call| elementwise::primitive(call, ScalarOp::Math(MathFunction::Erf));
    Exp 6 "" [] |call| elementwise::primitive(call, ScalarOp::Math(MathFunction::Exp));
    Expand 8 "" [] shapes::expand;
    Flatten 1 "axis" [] shapes::flatten;
    Gather 1 "axis" [] indexing::gather;
    Gelu 20 "approximate" [] elementwise::gelu;
    Gemm 7 "alpha beta transA transB" [] products::gemm;
    GlobalAveragePool 1 "" [] pooling::global_average;
    Greater 7 "" [] |call| elementwise::primitive(call, ScalarOp::Gt);
    Identity 1 "" [] |call| Ok(vec![call.input(0)?.clone()]);
    LayerNormalization 17 "axis epsilon stash_type" [] normalising::layer;
    LeakyRelu 6 "alpha" [] elementwise::leaky_relu;
    Less 7 "" [] |call| elementwise::primitive(call, ScalarOp::Lt);
    Log 6 "" [] |call| elementwise::primitive(call, ScalarOp::Math(MathFunction::Ln));
    LogSoftmax 1 "axis" [] |call| normalising::softmax(call, true);
    MatMul 1 "" [] |call| Ok(vec![products::matmul(call.input(0)?, call.input(1)?)?]);
    Max 8 "" [] |call| elementwise::combine(call, elementwise::greatest);
    MaxPool 1 "auto_pad ceil_mode dilations kernel_shape pads storage_order strides" [] pooling::max;
    Min 8 "" [] |call| elementwise::combine(call, elementwise::least);
    Mul 7 "" [] |call| elementwise::primitive(call, ScalarOp::Mul);
    Neg 6 "" [] |call| elementwise::primitive(call, ScalarOp::Neg);
    Not 1 "" [] |call| elementwise::logical(call, ScalarOp::Not);
    Or 7 "" [] |call| elementwise::logical(call, ScalarOp::Or);
    Pad 2 "mode pads value" [3] padding::pad;
    Pow 7 "" [] elementwise::power;
    Range 11 "stash_type" [] making::range;
    Reciprocal 6 "" [] |call| elementwise::on_floats(call, |x| x.like(1.0) / x);
    ReduceMax 1 "axes keepdims noop_with_empty_axes" [1] |call| reductions::by_axes(call, reductions::max);
    ReduceMean 1 "axes keepdims noop_with_empty_axes" [1] |call| reductions::by_axes(call, reductions::mean);
    ReduceMin 1 "axes keepdims noop_with_empty_axes" [1] |call| reductions::by_axes(call, reductions::min);
    ReduceSum 1 "axes keepdims noop_with_empty_axes" [1] |call| reductions::by_axes(call, reductions::sum);
    Relu 6 "" [] elementwise::relu;
    Reshape 5 "allowzero" [] shapes::reshape;
    Shape 1 "end start" [] shapes::shape;
    Sigmoid 6 "" [] elementwise::sigmoid;
    Size 1 "" [] |call| Ok(vec![Tensor::scalar(call.input(0)?.len())]);
    Slice 1 "axes ends starts" [3] indexing::slice;
    Softmax 1 "axis" [] |call| normalising::softmax(call, false);
    Split 2 "axis num_outputs split" [] indexing::split;
    Sqrt 6 "" [] |call| elementwise::primitive(call, ScalarOp::Sqrt);
    Squeeze 1 "axes" [1] shapes::squeeze;
    Sub 7 "" [] |call| elementwise::primitive(call, ScalarOp::Sub);
    Sum 8 "" [] |call| elementwise::combine(call, |a, b| a + b);
    Tanh 6 "" [] |call| elementwise::primitive(call, ScalarOp::Math(MathFunction::Tanh));
    Transpose 1 "perm" [] shapes::transpose;
    Unsqueeze 1 "axes" [1] shapes::unsqueeze;
    Where 9 "" [] elementwise::choose;
}
