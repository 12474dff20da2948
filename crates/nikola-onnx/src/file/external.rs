//! Data in files beside a model. No path may lead out of its folder.

use super::{malformed, proto, unsupported};
use nikola_lang::Result;
use nikola_lang::table::{Data, ScalarType};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub struct Folder {
    /// `None` for a model that came as bytes.
    model: Option<PathBuf>,
    /// How many bytes of each file no tensor has taken yet. This bounds memory by the files' sizes.
    unclaimed: HashMap<PathBuf, u64>,
    /// Tied weights name one span twice.
    known: HashMap<(Span, ScalarType), Arc<Data>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Span {
    file: PathBuf,
    offset: u64,
    pub length: u64,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

impl Folder {
    pub fn of(model: Option<&Path>) -> Self {
        Self { model: model.map(Into::into), unclaimed: HashMap::new(), known: HashMap::new() }
    }

    /// The bytes that `entries` name, which exist. There are `wanted`, unless a length is stated.
    pub fn locate(&mut self, entries: &[proto::Entry], wanted: usize, what: &str) -> Result<Span> {
        let entry = |key| entries.iter().find(|entry| entry.key == key).map(|entry| &*entry.value);
        let number = |key, default| {
            entry(key).map_or(Ok(default), |text: &str| {
                text.parse().map_err(|_| malformed(format!("{what} has the {key} {text:?}")))
            })
        };
        let location = entry("location").unwrap_or_default();
        let file = self.resolve(location, what)?;
        let (offset, length) = (number("offset", 0u64)?, number("length", wanted as u64)?);
        let size =
            fs::metadata(&file).ok().filter(|found| found.is_file()).map(|found| found.len());
        let size =
            size.ok_or_else(|| malformed(format!("{what} is in {location:?}, which is no file")))?;
        if offset.saturating_add(length) > size {
            return Err(malformed(format!(
                "{what} is the {length} bytes from byte {offset} of {location:?}, which has only {size}"
            )));
        }
        self.unclaimed.entry(file.clone()).or_insert(size);
        Ok(Span { file, offset, length })
    }

    fn resolve(&self, location: &str, what: &str) -> Result<PathBuf> {
        let Some(model) = &self.model else {
            return Err(unsupported(format!(
                "{what} is in the file {location:?}; use `Model::open`"
            )));
        };
        let leaves = || malformed(format!("{what} is in {location:?}, outside the model's folder"));
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(location).components().all(goes_down) {
            return Err(leaves());
        }
        let real = |path: &Path| {
            let missing =
                |why| malformed(format!("{what} is in {location:?}, which cannot be read: {why}"));
            fs::canonicalize(path).map_err(missing)
        };
        let file = real(&folder_of(model).join(location))?;
        // A model hub's cache links the model and its data into one folder elsewhere.
        let is_inside =
            file.starts_with(real(folder_of(model))?) || file.parent() == real(model)?.parent();
        if is_inside { Ok(file) } else { Err(leaves()) }
    }

    pub fn read(
        &mut self,
        span: Span,
        ty: ScalarType,
        what: &str,
        convert: impl FnOnce(&[u8]) -> Data,
    ) -> Result<Arc<Data>> {
        if let Some(data) = self.known.get(&(span.clone(), ty)) {
            return Ok(data.clone());
        }
        let name = span.file.file_name().unwrap_or_default();
        let unclaimed = self.unclaimed.get_mut(&span.file).expect("it was located");
        *unclaimed = (unclaimed.checked_sub(span.length))
            .ok_or_else(|| malformed(format!("{what} overlaps other tensors in {name:?}")))?;
        let read = || -> io::Result<_> {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(span.length as usize)?;
            bytes.resize(span.length as usize, 0);
            File::open(&span.file)?.read_exact_at(&mut bytes, span.offset)?;
            Ok(bytes)
        };
        let bytes =
            read().map_err(|why| malformed(format!("cannot read {what} from {name:?}: {why}")))?;
        Ok(self.known.entry((span, ty)).or_insert(convert(&bytes).into()).clone())
    }
}
