//! Values that are typed on the command line: `2.5`, `true`, or `[[1, 2], [3, 4]]`.

use nikola::AnyArray;
use nikola_lang::table::{Constant, MAX_RANK, ScalarType};
use serde_json::Value;

/// Whether `text` is meant as a value, and not as a file's name.
pub fn is_literal(text: &str) -> bool {
    let text = text.trim();
    text.starts_with('[') || text.parse::<f64>().is_ok() || scalar(text, ScalarType::Bool).is_ok()
}

pub fn scalar(text: &str, ty: ScalarType) -> Result<Constant, String> {
    let value = match ty {
        ScalarType::Bool => match &*text.to_ascii_lowercase() {
            "true" | "1" => Some(Constant::bool(true)),
            "false" | "0" => Some(Constant::bool(false)),
            _ => None,
        },
        ScalarType::F32 => text.parse::<f32>().ok().map(|x| Constant::from_float(ty, x.into())),
        ScalarType::F64 => text.parse().ok().map(|x| Constant::from_float(ty, x)),
        _ => (text.parse().ok())
            .filter(|x| (ty.range().0..=ty.range().1).contains(x))
            .map(|x| Constant::from_int(ty, x)),
    };
    let has_overflowed = |x: &Constant| x.as_float().is_infinite() && !text.contains(['i', 'I']);
    let refusal = || format!("`{text:.40}` is not a value of type {ty}");
    value.filter(|x| !has_overflowed(x)).ok_or_else(refusal)
}

pub fn parse(text: &str, ty: ScalarType) -> Result<AnyArray, String> {
    // With its elements in quotes it is JSON, and they keep every digit.
    let quote = |piece: &str| {
        let word = piece.trim_end_matches(['[', ']', ',']);
        let quoted = Some(word.trim()).filter(|word| !word.is_empty()).map(Value::from);
        quoted.map_or(String::new(), |word| word.to_string()) + &piece[word.len()..]
    };
    let json: String = text.split_inclusive(['[', ']', ',']).map(quote).collect();
    let refusal = || format!("`{text:.40}` is not a list such as `[[1, 2], [3, 4]]`");
    let (mut level, mut shape) = (vec![json.parse::<Value>().map_err(|_| refusal())?], Vec::new());
    while let Some(length) = level.first().and_then(Value::as_array).map(Vec::len) {
        let row = |row: Value| match row {
            Value::Array(items) if items.len() == length => Ok(items),
            _ => Err(format!("the rows of `{text:.40}` differ in length")),
        };
        level = level.into_iter().map(row).collect::<Result<Vec<_>, _>>()?.concat();
        shape.push(length);
    }
    if shape.len() > MAX_RANK {
        return Err(format!("it has rank {}; the most is {MAX_RANK}", shape.len()));
    }
    let element = |item: &Value| scalar(item.as_str().ok_or_else(refusal)?, ty);
    let elements = level.iter().map(element).collect::<Result<Vec<_>, _>>()?;
    super::generate(ty, &shape, |index| elements[index]).map_err(|why| why.to_string())
}
