//! The values that a model holds, which `file` reads and `operators` use.

use nikola_lang::table::{Data, ScalarType, ScalarType::*};
use std::sync::Arc;

#[derive(Clone)]
pub struct Weights {
    pub shape: Vec<i64>,
    pub data: Arc<Data>,
}

#[derive(Clone)]
pub enum Attribute {
    Float(f32),
    Int(i64),
    Text(String),
    Tensor(Weights),
    Floats(Vec<f32>),
    Ints(Vec<i64>),
}

/// The type that ONNX gives this number, or words for why there is none.
pub fn scalar_type(number: i64) -> Result<ScalarType, String> {
    let name = match number {
        1..=7 => return Ok([F32, U8, I8, U16, I16, I32, I64][number as usize - 1]),
        9 => return Ok(Bool),
        11..=13 => return Ok([F64, U32, U64][number as usize - 11]),
        8 => "string",
        10 => "float16",
        14 | 15 => "complex",
        16 => "bfloat16",
        17..=20 | 24 => "float8",
        21 | 22 => "int4",
        _ => &format!("number {number}"),
    };
    Err(format!("the element type {name}, which is not supported"))
}
