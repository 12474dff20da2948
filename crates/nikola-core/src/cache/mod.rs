//! The disk cache of compiled programs.
//!
//! It is only ever a shortcut: whatever goes wrong here, the program is compiled afresh. There are
//! no locks. An entry is published by a rename, and ends in a checksum of its key and contents, so
//! a torn, damaged or misplaced one is a miss.

mod contents;

pub use contents::{Survey, clear, survey};

use blake3::{Hash, Hasher};
use contents::{Contents, remove};
use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

const DEFAULT_BYTES: u64 = 256 << 20;
const ENDING: &str = "code";
/// Starts the name of everything that is not yet an entry.
const SCRATCH_PREFIX: &str = "nikola-scratch-";

/// Covers all that the machine code depends on, where `toolchain` names the compiler and its flags.
/// Comments hold the user's lines, and are left out,
/// so that moving a function down its file does not compile it again.
pub fn key(source: &str, toolchain: &[&str]) -> Hash {
    static LANGUAGE: LazyLock<Hash> =
        LazyLock::new(|| hash_all(nikola_lang::SOURCE.iter().map(|(_, text)| *text)));
    let settings = format!("{} {}", env::consts::ARCH, env::consts::OS);
    let language = LANGUAGE.to_hex();
    let build = [env!("CARGO_PKG_VERSION"), env!("NIKOLA_FINGERPRINT"), &language, &settings];
    let code: String =
        source.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
    hash_all(build.into_iter().chain(toolchain.iter().copied()).chain([&*code]))
}

fn hash_all<'a>(pieces: impl Iterator<Item = &'a str>) -> Hash {
    let mut hasher = Hasher::new();
    pieces.for_each(|piece| _ = hasher.update(&piece.len().to_le_bytes()).update(piece.as_bytes()));
    hasher.finalize()
}

fn checksum(key: &Hash, code: &[u8]) -> Hash {
    blake3::keyed_hash(key.as_bytes(), code)
}

struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

/// The code that is stored under `key`, or else what `build` gives, which is then stored.
pub fn get_or_build<E>(
    key: &Hash,
    build: impl FnOnce() -> Result<Vec<u8>, E>,
) -> Result<Vec<u8>, E> {
    let cache = Cache::open();
    if let Some(code) = cache.as_ref().and_then(|cache| cache.get(key)) {
        return Ok(code);
    }
    build().inspect(|code| _ = cache.inspect(|cache| cache.put(key, code)))
}

/// A private folder for files that last a moment: the system's, or failing that, the cache's.
/// `task` gets each in turn until it succeeds.
pub fn in_scratch_folder<T>(mut task: impl FnMut(&Path) -> io::Result<T>) -> io::Result<T> {
    let mut attempt = |parent: &Path| {
        task(tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(parent)?.path())
    };
    attempt(&env::temp_dir())
        .or_else(|error| Cache::open().and_then(|cache| attempt(&cache.folder).ok()).ok_or(error))
}

/// What tells the file at `path` from any other: its place, size and age.
pub fn stamp(path: &Path) -> io::Result<String> {
    let real = fs::canonicalize(path)?;
    let file = fs::metadata(&real)?;
    Ok(format!("{path:?} {real:?} {} {}.{}", file.len(), file.mtime(), file.mtime_nsec()))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn root() -> Option<PathBuf> {
    let users = || match cfg!(target_os = "macos") {
        true => Some(env::home_dir()?.join("Library/Caches")),
        false => variable("XDG_CACHE_HOME")
            .filter(|path| path.is_absolute())
            .or_else(|| Some(env::home_dir()?.join(".cache"))),
    };
    variable("NIKOLA_CACHE_DIR").or_else(|| Some(users()?.join("nikola")))
}

/// A folder of our own, so that the user's choice keeps its permissions and its other files.
pub fn folder() -> Option<PathBuf> {
    Some(root()?.join("programs"))
}

fn max_bytes() -> u64 {
    let stated = env::var("NIKOLA_CACHE_BYTES").ok().and_then(|bytes| bytes.trim().parse().ok());
    stated.unwrap_or(DEFAULT_BYTES)
}

/// Entries are run as code, so nobody else may have written them.
fn is_private(file: &fs::Metadata) -> bool {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

impl Cache {
    /// `None` where there is no folder that is this user's alone.
    fn open() -> Option<Self> {
        let folder = folder()?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        is_private(&fs::metadata(&folder).ok()?).then(|| Self { folder, max_bytes: max_bytes() })
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.folder.join(format!("{}.{ENDING}", key.to_hex()))
    }

    fn get(&self, key: &Hash) -> Option<Vec<u8>> {
        let mut file =
            File::options().read(true).custom_flags(libc::O_NONBLOCK).open(self.path(key)).ok()?;
        file.metadata()
            .ok()
            .filter(|file| file.is_file() && is_private(file) && file.len() <= self.max_bytes)?;
        let mut code = Vec::new();
        file.read_to_end(&mut code).ok()?;
        let stored = code.split_off(code.len().checked_sub(blake3::OUT_LEN)?);
        (checksum(key, &code) == stored[..]).then(|| {
            // Eviction goes by this. A read-only cache just keeps its old times.
            _ = file.set_modified(SystemTime::now());
            code
        })
    }

    fn put(&self, key: &Hash, code: &[u8]) {
        _ = self.publish(key, code);
        _ = self.evict();
    }

    fn publish(&self, key: &Hash, code: &[u8]) -> io::Result<()> {
        let mut file = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempfile_in(&self.folder)?;
        file.write_all(code)?;
        file.write_all(checksum(key, code).as_bytes())?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Removes abandoned scratch files, and the entries used longest ago until the rest fit.
    fn evict(&self) -> io::Result<()> {
        let Contents { mut entries, abandoned } = Contents::of(&self.folder)?;
        abandoned.iter().for_each(|path| _ = remove(path));
        entries.sort();
        let mut total = 0u64;
        for (_, bytes, path) in entries.into_iter().rev() {
            total = total.saturating_add(bytes);
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
