//! A program from a file: an ONNX model, or IR text.

mod slot;
mod weights;

pub use nikola_core::ir::weights::Weight;
pub use slot::{Extent, Slot};

use crate::failure::{Failure, Result, Status};
use nikola::AnyArray;
use nikola::onnx::{Dimension, Model, Port};
use nikola_core::ir::{Function, Site};
use nikola_core::text;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MOST_TEXT_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Program {
    pub function: Function,
    /// The function's parameters.
    pub inputs: Vec<Slot>,
    /// Its results.
    pub outputs: Vec<Slot>,
}

/// A program whose inputs can still be fixed.
pub enum Reader {
    Model(Model),
    Text(Program),
}

fn slots(ports: &[Port]) -> Vec<Slot> {
    let extent = |dimension: &Dimension| match dimension {
        Dimension::Fixed(size) => Extent::Fixed(*size),
        Dimension::Named(symbol) => Extent::Symbolic(symbol.clone()),
        _ => Extent::Any,
    };
    let slot = |port: &Port| Slot {
        name: port.name().into(),
        ty: port.scalar_type(),
        shape: port.shape().map(|shape| shape.iter().map(extent).collect()),
    };
    ports.iter().map(slot).collect()
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MOST_TEXT_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|why| Failure::of_file(path, why))? as u64 > MOST_TEXT_BYTES {
        return Err(Failure::of_file(path, format!("IR text has at most {MOST_TEXT_BYTES} bytes")));
    }
    String::from_utf8(bytes).map_err(|why| {
        let before = String::from_utf8_lossy(&why.as_bytes()[..why.utf8_error().valid_up_to()]);
        let column = before.chars().rev().take_while(|&c| c != '\n').count() as u32 + 1;
        let (file, line) = (path.display().to_string().into(), before.split('\n').count() as u32);
        let error = nikola::Error::new(nikola::ErrorKind::Program, "this is not UTF-8 text");
        Failure::of_input(error.at(Site { file, line, column }))
            .with_advice("save IR text as UTF-8, and end a model's name with `.onnx`")
    })
}

impl Program {
    /// Errors are placed in `file`.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        let (function, names) = text::parse_with_names(text, file).map_err(Failure::of_input)?;
        let body = function.body();
        let params = names.into_iter().zip(function.types(&body.params));
        let results = (0..).map(|n| format!("result{n}")).zip(function.types(&body.yields));
        let slot = |(name, ty)| Slot::of_type(name, ty);
        Ok(Self {
            inputs: params.map(slot).collect(),
            outputs: results.map(slot).collect(),
            function,
        })
    }
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ending == "npy" || ending == "npz" {
            let path = path.display();
            Err(Status::Usage.because(format!("{path} holds arrays; the program comes first")))
        } else if ending == "onnx" {
            Model::open(path).map(Self::Model).map_err(Failure::of_input)
        } else {
            Program::parse(&read_text(path)?, &path.to_string_lossy()).map(Self::Text)
        }
    }

    /// Those that are not yet fixed.
    pub fn inputs(&self) -> Vec<Slot> {
        match self {
            Self::Model(model) => slots(model.inputs()),
            Self::Text(program) => program.inputs.clone(),
        }
    }

    pub fn inputs_to_fix(&self) -> Vec<String> {
        let Self::Model(model) = self else { return Vec::new() };
        model.inputs_to_fix().iter().map(|port| port.name().into()).collect()
    }

    pub fn fix(&mut self, name: &str, value: &AnyArray) -> Result<()> {
        match self {
            Self::Model(model) => model.fix(name, value).map_err(Failure::of_input),
            Self::Text(_) => Err(Status::Usage.because("`--fix` is for the inputs of ONNX models")),
        }
    }

    /// Refuses arrays that fit one by one, but not together.
    pub fn check(&self, inputs: &[AnyArray]) -> Result<()> {
        let Self::Model(model) = self else { return Ok(()) };
        model.check_inputs(&inputs.iter().collect::<Vec<_>>()).map_err(Failure::of_input)
    }

    pub fn finish(self) -> Result<Program> {
        let model = match self {
            Self::Model(model) => model,
            Self::Text(program) => return Ok(program),
        };
        let function = model.import().map_err(Failure::of_input)?;
        Ok(Program { function, inputs: slots(model.inputs()), outputs: slots(model.outputs()) })
    }
}
