//! An array in a few words.

use super::{elements, type_in_words};
use nikola::AnyArray;
use nikola_lang::table::{Constant, ScalarType};
use serde_json::{Value, json};

/// How many elements are shown.
const FIRST: usize = 8;

/// JSON has no infinities or NaN, so those are text.
pub fn number_json(value: Constant) -> Value {
    let text = value.to_string();
    text.parse().unwrap_or(Value::String(text))
}

pub struct Summary<'a> {
    array: &'a AnyArray,
    /// The least, the greatest and the mean of the elements that are not NaN, if there are any.
    spread: Option<(Constant, Constant, Constant)>,
    nans: usize,
}

impl<'a> Summary<'a> {
    pub fn of(array: &'a AnyArray) -> Self {
        let is_less = |a: Constant, b: Constant| match a.ty().is_float() {
            true => a.as_float() < b.as_float(),
            false => a.as_int() < b.as_int(),
        };
        let (mut ends, mut sum, mut count) = (None, 0.0, 0);
        for x in elements(array).filter(|x| !x.as_float().is_nan()) {
            let (least, most) = ends.unwrap_or((x, x));
            let least = if is_less(x, least) { x } else { least };
            ends = Some((least, if is_less(most, x) { x } else { most }));
            (sum, count) = (sum + x.as_float(), count + 1);
        }
        let is_narrow = array.ty().scalar.size() < 8;
        let ty = if is_narrow { ScalarType::F32 } else { ScalarType::F64 };
        let mean = Constant::from_float(ty, sum / count as f64);
        let spread = ends.map(|(least, most)| (least, most, mean));
        Self { array, spread, nans: elements(array).len() - count }
    }

    pub fn to_json(&self) -> Value {
        let first: Vec<_> = elements(self.array).take(FIRST).map(number_json).collect();
        let (ty, shape) = (self.array.ty().scalar.name(), self.array.shape());
        let mut json = json!({ "type": ty, "shape": shape, "first": first, "nans": self.nans });
        if let Some((least, most, mean)) = self.spread {
            [json["min"], json["max"], json["mean"]] = [least, most, mean].map(number_json);
        }
        json
    }
}

impl std::fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let first: Vec<_> = elements(self.array).take(FIRST).map(|x| x.to_string()).collect();
        let first = first.join(", ");
        write!(f, "{} = ", type_in_words(self.array.ty().scalar, self.array.shape()))?;
        if self.array.shape().is_empty() {
            return f.write_str(&first);
        }
        if elements(self.array).len() <= FIRST {
            return write!(f, "[{first}]");
        }
        write!(f, "[{first}, …]")?;
        if let Some((least, most, mean)) = self.spread {
            write!(f, "\n  min {least}, max {most}, mean {mean}")?;
        }
        if self.nans > 0 { write!(f, "\n  {} NaN(s)", self.nans) } else { Ok(()) }
    }
}
