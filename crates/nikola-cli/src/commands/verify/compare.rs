//! Whether two arrays agree, and where they first do not.

use crate::arrays::{elements, number_json, type_in_words};
use crate::names::quoted;
use nikola::AnyArray;
use nikola_lang::table::Constant;
use serde_json::{Value, json};

/// Floats agree if they differ by at most `absolute + relative × |wanted|`.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

#[derive(Default)]
pub struct Comparison {
    /// How many elements were compared.
    pub elements: usize,
    /// Between floats that are both finite.
    pub largest_error: f64,
    pub differences: Vec<Difference>,
}

/// How one output differs.
pub struct Difference {
    pub text: String,
    pub json: Value,
}

fn index_of(mut flat: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (at, &extent) in index.iter_mut().zip(shape).rev() {
        (flat, *at) = (flat / extent, flat % extent);
    }
    index
}

impl Comparison {
    /// With no tolerance, it compares bits. Integers must always be equal.
    pub fn add(
        &mut self,
        name: &str,
        got: &AnyArray,
        wanted: &AnyArray,
        tolerance: Option<Tolerance>,
    ) {
        let (ty, shape) = (got.ty().scalar, got.shape());
        if got.ty() != wanted.ty() || shape != wanted.shape() {
            let [got, wanted] = [got, wanted].map(|it| type_in_words(it.ty().scalar, it.shape()));
            let text = format!("{} is {got}, not {wanted}", quoted(name));
            let json = json!({ "output": name, "got": got, "wanted": wanted });
            return self.differences.push(Difference { text, json });
        }
        let (total, mut count, mut first) = (elements(got).len(), 0, None);
        for (at, bits) in got.words().zip(wanted.words()).enumerate() {
            let [x, y] = [bits.0, bits.1].map(|bits| Constant::from_bits(ty, bits));
            let error = (x.as_float() - y.as_float()).abs();
            if ty.is_float() && error.is_finite() {
                self.largest_error = self.largest_error.max(error);
            }
            let agrees = match tolerance.filter(|_| ty.is_float()) {
                Some(Tolerance { relative, absolute }) => {
                    x == y || error.is_finite() && error <= absolute + relative * y.as_float().abs()
                }
                None => bits.0 == bits.1,
            };
            if !agrees {
                count += 1;
                first.get_or_insert((at, x, y, bits));
            }
        }
        self.elements += total;
        let Some((at, x, y, (own, other))) = first else { return };
        let index = index_of(at, shape);
        let place = if index.is_empty() { String::new() } else { format!("{index:?}") };
        let mut text = format!("{}{place} is {x}, not {y}", quoted(name));
        if tolerance.is_none() && ty.is_float() {
            text += &format!(" ({own:#x}, not {other:#x})");
        }
        text += &format!("; {count} of {total} element(s) differ");
        let (got, wanted) = (number_json(x), number_json(y));
        let json =
            json!({ "output": name, "index": index, "got": got, "wanted": wanted, "count": count });
        self.differences.push(Difference { text, json });
    }
}
