//! One input or output of a program.

use crate::arrays::{numpy_name, type_in_words};
use crate::names::{on_one_line, quoted};
use nikola_lang::table::{ScalarType, Type};
use serde_json::{Value, json};
use std::fmt;

#[derive(Clone)]
pub struct Slot {
    pub name: String,
    pub ty: ScalarType,
    /// A model need not state even the rank.
    pub shape: Option<Vec<Extent>>,
}

#[derive(Clone)]
pub enum Extent {
    Fixed(usize),
    Symbolic(String),
    Any,
}

impl Extent {
    pub fn symbol(&self) -> Option<&str> {
        if let Self::Symbolic(symbol) = self { Some(symbol) } else { None }
    }
}

impl Slot {
    pub fn of_type(name: String, ty: Type) -> Self {
        Self { name, ty: ty.scalar, shape: Some(vec![Extent::Any; ty.rank()]) }
    }

    pub fn extents(&self) -> &[Extent] {
        self.shape.as_deref().unwrap_or_default()
    }

    /// Says why an array does not fit it. `role` is "input" or "output".
    pub fn check(&self, role: &str, ty: ScalarType, shape: &[usize]) -> Result<(), String> {
        let differs =
            |(extent, size): (&Extent, &usize)| matches!(extent, &Extent::Fixed(n) if n != *size);
        let fits = |extents: &Vec<Extent>| {
            extents.len() == shape.len() && !extents.iter().zip(shape).any(differs)
        };
        let advice = match self.shape.as_ref().is_none_or(fits) {
            true if ty == self.ty => return Ok(()),
            true => format!("; in NumPy, save it with `.astype(\"{}\")`", numpy_name(self.ty)),
            false => String::new(),
        };
        Err(format!("the {role} {self} cannot be {}{advice}", type_in_words(ty, shape)))
    }

    pub fn to_json(&self) -> Value {
        let extent = |extent: &Extent| match extent {
            Extent::Fixed(size) => json!(size),
            _ => json!(extent.symbol()),
        };
        let shape = self.shape.as_ref().map(|shape| shape.iter().map(extent).collect::<Value>());
        json!({ "name": self.name, "type": self.ty.name(), "shape": shape })
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Symbolic(symbol) => f.write_str(&on_one_line(symbol)),
            Self::Any => f.write_str("?"),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.shape {
            Some(shape) => write!(f, "{} ({})", quoted(&self.name), type_in_words(self.ty, shape)),
            None => write!(f, "{} ({}, of any rank)", quoted(&self.name), self.ty),
        }
    }
}
