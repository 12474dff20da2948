//! The files of an exported program.

use nikola_lang::{Error, ErrorKind, Result};
use std::path::Path;
use std::{fs, io};

#[derive(Clone, Debug)]
pub struct Files {
    pub name: String,
    pub header: String,
    pub source: String,
    /// The source's: `c` or `cu`.
    pub extension: &'static str,
}

impl Files {
    /// The source, with the header's text in place of its `#include`.
    pub fn with_header(&self) -> String {
        self.source.replacen(&format!("#include \"{}.h\"\n", self.name), &self.header, 1)
    }

    /// Leaves alone a file that is as it should be, so that `make` has nothing to do.
    fn save(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        for (extension, text) in [("h", &self.header), (self.extension, &self.source)] {
            let path = folder.join(format!("{}.{extension}", self.name));
            if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
                fs::write(path, text)?;
            }
        }
        Ok(())
    }

    pub fn write_to(&self, folder: &Path) -> Result<()> {
        self.save(folder).map_err(|why| {
            let message = format!("cannot write `{}` to {folder:?}: {why}", self.name);
            Error::new(ErrorKind::Io, message)
        })
    }
}
