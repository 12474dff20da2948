//! Values in a `run` directive: `3`, `[1 2 3]`, or with a shape, `2x2[1 2 3 4]`.

use crate::common::data::{Data, show};
use nikola_lang::table::{Constant, ScalarType, Type};

fn word(text: &str, ty: ScalarType) -> u64 {
    let constant = match ty {
        ScalarType::Bool => text.parse().ok().map(Constant::bool),
        _ if ty.is_float() => text.parse().ok().map(|value| Constant::from_float(ty, value)),
        _ => text.parse().ok().map(|value| Constant::from_int(ty, value)),
    };
    constant.unwrap_or_else(|| panic!("{text:?} is no {ty}")).bits()
}

fn read(text: &str, ty: Type) -> Data {
    let Some((shape, elements)) = text.strip_suffix(']').and_then(|text| text.split_once('['))
    else {
        return Data::scalar(ty.scalar, word(text, ty.scalar));
    };
    let words = elements.split_whitespace().map(|element| word(element, ty.scalar)).collect();
    let mut data = Data::vector(ty.scalar, words);
    if !shape.is_empty() {
        data.shape = shape.split('x').map(|extent| extent.parse().unwrap()).collect();
        assert_eq!(data.shape.iter().product::<i64>(), data.words.len() as i64, "{text}");
    }
    data
}

pub fn read_list(text: &str, types: &[Type]) -> Vec<Data> {
    let items: Vec<_> = text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    assert_eq!(items.len(), types.len(), "the count of values in {text:?}");
    items.into_iter().zip(types).map(|(item, &ty)| read(item, ty)).collect()
}

pub fn write_list(list: &[Data]) -> String {
    let write = |data: &Data| {
        let words: Vec<_> = data.words.iter().map(|&word| show(data.scalar, word)).collect();
        let extents: Vec<_> = data.shape.iter().map(i64::to_string).collect();
        match extents.len() {
            0 => words.concat(),
            1 => format!("[{}]", words.join(" ")),
            _ => format!("{}[{}]", extents.join("x"), words.join(" ")),
        }
    };
    list.iter().map(write).collect::<Vec<_>>().join(", ")
}
