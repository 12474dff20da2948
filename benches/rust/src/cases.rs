//! Reads the cases that `scripts/onnx/cases.py` writes: a model, and calls with their outputs.

use nikola::AnyArray;
use nikola_core::ir::ScalarType;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// A model, and some calls of it.
pub struct Case {
    /// The model's file.
    pub model: PathBuf,
    /// The calls.
    pub calls: Vec<Call>,
    /// All of its JSON.
    pub facts: Value,
}

/// Some inputs, and the outputs that they should give.
pub struct Call {
    /// Each with its name.
    pub inputs: Vec<(String, AnyArray)>,
    /// In the model's order.
    pub outputs: Vec<AnyArray>,
}

impl Case {
    /// # Panics
    /// Unless `folder` holds a case.
    pub fn read(folder: &Path) -> Self {
        let facts: Value =
            serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        let bytes = fs::read(folder.join("arrays.bin")).unwrap();
        let mut rest = &bytes[..];
        let mut arrays = |list: &Value| -> Vec<_> {
            let array = |entry: &Value| {
                let ty = ScalarType::named(entry["type"].as_str().unwrap()).unwrap();
                let shape: Vec<usize> = serde_json::from_value(entry["shape"].clone()).unwrap();
                let own = rest.split_off(..shape.iter().product::<usize>() * ty.size()).unwrap();
                (
                    entry["name"].as_str().unwrap().to_owned(),
                    AnyArray::from_bytes(ty, &shape, own).unwrap(),
                )
            };
            list.as_array().unwrap().iter().map(array).collect()
        };
        let call = |call: &Value| Call {
            inputs: arrays(&call["inputs"]),
            outputs: arrays(&call["outputs"]).into_iter().map(|(_, array)| array).collect(),
        };
        let calls = facts["calls"].as_array().unwrap().iter().map(call).collect();
        Self { model: folder.join("model.onnx"), calls, facts }
    }

    /// The greatest difference between `found` and `wanted`, or where one is past this case's tolerance.
    pub fn compare(&self, found: &[AnyArray], wanted: &[AnyArray]) -> Result<f64, String> {
        let [relative, absolute] = ["rtol", "atol"].map(|name| self.facts[name].as_f64().unwrap());
        if format!("{found:?}") != format!("{wanted:?}") {
            return Err(format!("it gives {found:?}, not {wanted:?}"));
        }
        let mut greatest = 0.0f64;
        for (output, (found, wanted)) in found.iter().zip(wanted).enumerate() {
            let ty = found.ty().scalar;
            for (position, words) in found.words().zip(wanted.words()).enumerate() {
                let [found, wanted] =
                    [words.0, words.1].map(|word| nikola_core::ir::Constant::from_bits(ty, word));
                if found == wanted {
                    continue;
                }
                let difference = (found.as_float() - wanted.as_float()).abs();
                let is_close = difference.is_finite()
                    && difference <= absolute + relative * wanted.as_float().abs();
                if !(ty.is_float() && is_close) {
                    return Err(format!(
                        "element {position} of output {output} is {found}, not {wanted}"
                    ));
                }
                greatest = greatest.max(difference);
            }
        }
        Ok(greatest)
    }
}

impl Call {
    /// The inputs as a compiled model takes them.
    pub fn named(&self) -> Vec<(&str, &AnyArray)> {
        self.inputs.iter().map(|(name, array)| (name.as_str(), array)).collect()
    }
}
