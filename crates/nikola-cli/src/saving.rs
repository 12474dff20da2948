//! Writing files: all of a command's or none, and none over a file that it reads.

use crate::failure::{Failure, Result, Status};
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

#[derive(Default)]
pub struct Saving {
    protected: Vec<PathBuf>,
    staged: Vec<(NamedTempFile, PathBuf)>,
}

/// Where a path that the user typed leads. A name that nikola chose replaces a link in its place,
/// so that nothing is written outside the chosen folder.
pub fn followed(path: &Path) -> PathBuf {
    let target = fs::canonicalize(path).ok().filter(|_| path.is_symlink());
    target.unwrap_or(path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |why| Failure::of_file(path, format!("cannot be written: {why}"))
}

impl Saving {
    pub fn protecting(inputs: &[PathBuf]) -> Self {
        Self { protected: inputs.to_vec(), staged: Vec::new() }
    }

    /// Finds what it can of the reasons not to write `path`, before any long work.
    pub fn check(&self, path: &Path) -> Result<()> {
        let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
        let own = identity(path);
        if own.is_some() && self.protected.iter().any(|input| identity(input) == own) {
            return Err(Status::Usage.because(format!(
                "{} is an input; choose another output, or add `--overwrite-inputs`",
                path.display()
            )));
        }
        if fs::symlink_metadata(path).is_ok_and(|old| !old.is_file() && !old.is_symlink()) {
            return Err(Failure::of_file(path, "cannot be replaced: it is not a plain file"));
        }
        match path.ancestors().skip(1).find(|ancestor| ancestor.exists()) {
            Some(ancestor) if !ancestor.is_dir() => {
                Err(Failure::of_file(ancestor, "is not a folder"))
            }
            _ => Ok(()),
        }
    }

    /// Writes a file under a temporary name, beside its place.
    pub fn stage<T>(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T> {
        self.check(path)?;
        let stage = || {
            fs::create_dir_all(folder_of(path))?;
            let mut builder = tempfile::Builder::new();
            // As for any new file, the user's mask takes from these.
            builder.prefix(".nikola-").permissions(Permissions::from_mode(0o666));
            let file = builder.tempfile_in(folder_of(path))?;
            if let Some(old) = fs::symlink_metadata(path).ok().filter(|old| old.is_file()) {
                file.as_file().set_permissions(old.permissions())?;
            }
            let mut writer = BufWriter::<&File>::new(file.as_file());
            let answer = write(&mut writer)?;
            writer.into_inner()?.sync_data()?;
            Ok((file, answer))
        };
        let (file, answer) = stage().map_err(cannot_write(path))?;
        self.staged.push((file, path.into()));
        Ok(answer)
    }

    /// Gives each file its name, and lists those.
    pub fn finish(self) -> Result<Vec<PathBuf>> {
        let place = |path: &Path| {
            fs::canonicalize(folder_of(path)).ok().zip(path.file_name().map(ToOwned::to_owned))
        };
        let mut places = std::collections::HashSet::new();
        if let Some((_, path)) = self.staged.iter().find(|(_, path)| !places.insert(place(path))) {
            return Err(Status::Usage.because(format!("two outputs go to {}", path.display())));
        }
        let publish = |(file, path): (NamedTempFile, PathBuf)| {
            file.persist(&path).map_err(|why| cannot_write(&path)(why.error))?;
            Ok(path)
        };
        self.staged.into_iter().map(publish).collect()
    }
}
