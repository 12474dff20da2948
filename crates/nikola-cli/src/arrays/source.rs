//! A file or a folder that arrays are read from. Its first bytes tell its format.

use super::npy::{self, Check};
use super::npz::{self, Archive};
use crate::failure::{Failure, Result};
use crate::names::quoted;
use nikola::AnyArray;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub struct Source {
    path: PathBuf,
    format: Format,
    /// The names of its arrays. An `.npy` file has none.
    pub names: Vec<String>,
}

enum Format {
    /// What has been read of it, and the rest.
    Npy(Vec<u8>, File),
    Npz(Archive),
    Folder,
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(folder)? {
        let name = file?.file_name();
        names.extend(name.to_str().and_then(|name| name.strip_suffix(".npy")).map(String::from));
    }
    names.sort();
    Ok(names)
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            if path.is_dir() {
                return Ok((names_in(path)?, Format::Folder));
            }
            let (mut file, mut start) = (File::open(path)?, Vec::new());
            (&mut file).take(npz::MAGIC.len() as u64).read_to_end(&mut start)?;
            if start != npz::MAGIC {
                return Ok((Vec::new(), Format::Npy(start, file)));
            }
            Archive::open(file).map(|archive| (archive.names(), Format::Npz(archive)))
        };
        let (names, format) = open().map_err(|why: io::Error| Failure::of_file(path, why))?;
        Ok(Self { path: path.into(), format, names })
    }

    pub fn has_names(&self) -> bool {
        !matches!(self.format, Format::Npy(..))
    }

    /// The file that holds the array with this number among [`names`](Self::names).
    pub fn file_of(&self, number: usize) -> PathBuf {
        match self.format {
            Format::Folder => self.path.join(format!("{}.npy", self.names[number])),
            _ => self.path.clone(),
        }
    }

    pub fn read(&mut self, number: usize, check: Check) -> Result<AnyArray> {
        let path = self.file_of(number);
        let from_file = |start: &[u8], file: &File| {
            let length = Some(file.metadata()?).filter(|file| file.is_file());
            npy::read(&mut start.chain(file), length.map(|file| file.len()), check)
        };
        let array = match &mut self.format {
            Format::Npy(start, file) => from_file(start, file),
            Format::Folder => File::open(&path).and_then(|file| from_file(&[], &file)),
            Format::Npz(archive) => archive
                .read(number, check)
                .map_err(|why| io::Error::other(format!("{}: {why}", quoted(&self.names[number])))),
        };
        array.map_err(|why| Failure::of_file(&path, why))
    }
}
