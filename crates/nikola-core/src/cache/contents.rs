//! What nikola has put in the cache's folder. Anything else there is the user's.

use super::{ENDING, SCRATCH_PREFIX, is_private, max_bytes};
use blake3::Hash;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

/// A scratch file of this age was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Contents {
    /// When each was last used, its size, and its place.
    pub entries: Vec<(SystemTime, u64, PathBuf)>,
    pub abandoned: Vec<PathBuf>,
}

pub struct Survey {
    pub entries: usize,
    pub bytes: u64,
    pub max_bytes: u64,
    /// A folder that others could write to is not.
    pub is_used: bool,
}

/// Another process may have removed it first.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed.or_else(|why| if why.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(why) })
}

impl Contents {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut contents = Self::default();
        if !folder.try_exists()? {
            return Ok(contents);
        }
        for item in fs::read_dir(folder)?.flatten() {
            let (path, Ok(file)) = (item.path(), item.metadata()) else { continue };
            let (name, used) = (item.file_name().to_string_lossy().into_owned(), file.modified()?);
            let is_entry =
                |(key, ending): (&str, _)| ending == ENDING && Hash::from_hex(key).is_ok();
            if name.split_once('.').is_some_and(is_entry) && !file.is_dir() {
                contents.entries.push((used, file.len(), path));
            } else if name.starts_with(SCRATCH_PREFIX)
                && used.elapsed().is_ok_and(|age| age > ABANDONED)
            {
                contents.abandoned.push(path);
            }
        }
        Ok(contents)
    }

    fn survey(&self, folder: &Path) -> Survey {
        Survey {
            entries: self.entries.len(),
            bytes: self.entries.iter().fold(0, |total: u64, entry| total.saturating_add(entry.1)),
            max_bytes: max_bytes(),
            is_used: fs::metadata(folder).ok().is_none_or(|folder| is_private(&folder)),
        }
    }
}

/// What the cache in `folder` holds. It makes and changes nothing.
pub fn survey(folder: &Path) -> io::Result<Survey> {
    Ok(Contents::of(folder)?.survey(folder))
}

/// Empties the cache in `folder`, and says what it held.
pub fn clear(folder: &Path) -> io::Result<Survey> {
    let contents = Contents::of(folder)?;
    let entries = contents.entries.iter().map(|(_, _, path)| path);
    entries.chain(&contents.abandoned).try_for_each(|path| remove(path))?;
    Ok(contents.survey(folder))
}
