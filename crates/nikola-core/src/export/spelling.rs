//! Types, text and data, as both C and C++ spell them.

use crate::ir::{Data, ScalarType};
use crate::kernel::{Expr, comment_text};

pub fn c_type(ty: ScalarType) -> String {
    match ty {
        ScalarType::Bool => "bool".into(),
        ScalarType::F32 => "float".into(),
        ScalarType::F64 => "double".into(),
        _ => format!("{}int{}_t", if ty.is_signed() { "" } else { "u" }, ty.bits()),
    }
}

/// Any text, as printable ASCII with no trigraph. A zero, which would end it, becomes `\0`.
pub fn string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        0 => r"\\0".into(),
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => String::from(byte as char),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// Any text, as lines of comment.
pub fn comment(text: &str) -> String {
    text.lines()
        .map(|line| format!("// {}", comment_text(line)).trim_end().to_owned() + "\n")
        .collect()
}

/// The definition of a constant array.
pub(super) fn constant_array(name: &str, data: &Data) -> String {
    let mut text = format!("static const {} {name}[] = {{\n ", c_type(data.ty()));
    let mut line_start = text.len();
    for element in data.elements() {
        let literal = format!(" {},", Expr::from(element));
        if text.len() - line_start + literal.len() >= 100 {
            text += "\n ";
            line_start = text.len();
        }
        text += &literal;
    }
    // C has no empty arrays.
    text + if data.elements().len() == 0 { " 0\n};\n" } else { "\n};\n" }
}
