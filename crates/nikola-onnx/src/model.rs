//! A model that has been read and checked.

use crate::file::{self, Graph, MAX_BYTES};
use crate::stored::Weights;
use crate::{Port, Signature};
use nikola_lang::table::Data;
use nikola_lang::trace::Site;
use nikola_lang::{AnyArray, Error, ErrorKind, Result};
use std::collections::HashSet;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs, io};

/// An ONNX model, with its weights, ready to be compiled for any target. Clones share the weights.
#[derive(Clone)]
pub struct Model {
    /// What errors and profiles call it.
    pub(crate) title: String,
    pub(crate) graph: Arc<Graph>,
    pub(crate) signature: Signature,
    pub(crate) fixed: Vec<(String, Weights)>,
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        found if !found.is_file() => Err(io::Error::other("it is not a file")),
        found if found.len() > MAX_BYTES => {
            Err(io::Error::other("it has over 2 GiB; a larger model keeps its data in other files"))
        }
        _ => fs::read(path),
    }
}

impl Model {
    /// Reads the model at `path`, and any external data in its folder. One error lists all of its
    /// operators that are not supported.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = read_file(path)
            .map_err(|why| Error::new(ErrorKind::Io, format!("cannot read the model: {why}")))
            .and_then(|bytes| file::read(bytes, Some(path)));
        let read = read.map_err(|error| error.at(Site::described(path.display().to_string())))?;
        Ok(Self::new(path.file_name().unwrap_or_default().display().to_string(), read))
    }

    /// Reads a model that has no external data from the contents of its file.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let title = String::from("the model");
        let read = file::read(bytes.into(), None);
        Ok(Self::new(title.clone(), read.map_err(|error| error.at(Site::described(title)))?))
    }

    fn new(title: String, (graph, signature): (Graph, Signature)) -> Self {
        Self { title, graph: graph.into(), signature, fixed: Vec::new() }
    }

    /// What a call must be given: the graph's inputs, less those that have a value in the model
    /// or are fixed.
    pub fn inputs(&self) -> &[Port] {
        &self.signature.inputs
    }

    /// What a call gives.
    pub fn outputs(&self) -> &[Port] {
        &self.signature.outputs
    }

    /// The inputs that decide an axis or a mode, and so must be fixed before it is compiled.
    pub fn inputs_to_fix(&self) -> Vec<&Port> {
        let mut deciding = HashSet::new();
        for node in self.graph.nodes.iter().rev() {
            let decides = node.outputs.iter().any(|name| deciding.contains(name));
            for (position, name) in
                node.inputs.iter().enumerate().filter(|(_, name)| !name.is_empty())
            {
                if node.operator.fixed.contains(&position)
                    || decides && node.operator.reads(position)
                {
                    deciding.insert(name);
                }
            }
        }
        self.inputs().iter().filter(|port| deciding.contains(&port.name)).collect()
    }

    /// Makes the input called `name` a constant. Calls then do not take it.
    #[track_caller]
    pub fn fix(&mut self, name: &str, value: &AnyArray) -> Result<()> {
        let caller = Location::caller();
        let position = self.signature.find(name).map_err(|error| error.at(caller))?;
        self.inputs()[position].check(value).map_err(|error| error.at(caller))?;
        let shape = value.shape().iter().map(|&extent| extent as i64).collect();
        let data = Data::from_bytes(value.ty().scalar, value.as_bytes()).into();
        self.fixed.push((self.signature.inputs.remove(position).name, Weights { shape, data }));
        Ok(())
    }

    /// Refuses `arrays` unless each fits the input in its position.
    #[doc(hidden)]
    pub fn check_inputs(&self, arrays: &[&AnyArray]) -> Result<()> {
        self.signature.check(arrays)
    }

    #[doc(hidden)]
    pub fn signature(&self) -> &Signature {
        &self.signature
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Model({:?}, {} nodes)", self.title, self.graph.nodes.len())
    }
}
