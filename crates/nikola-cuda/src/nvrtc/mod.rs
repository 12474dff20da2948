//! Loading and calling NVRTC. cudarc looks for it only on the loader's path, and panics if it fails.

mod search;

use crate::unavailable;
use libloading::Library;
use nikola_lang::{Error, ErrorKind, Result};
use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::ptr;
use std::sync::{Mutex, PoisonError};

const HOW_TO_GET_IT: &str = "Install the CUDA toolkit, or `conda install cuda-nvrtc`, or \
    `pip install nvidia-cuda-nvrtc` (for a driver before 580 or a GPU before Turing, \
    `nvidia-cuda-nvrtc-cu12`); or name the library or its folder in NIKOLA_NVRTC";

/// Contraction, flushing and approximate division would each change results.
pub fn flags(architecture: u32) -> Vec<String> {
    let exact = [
        "--std=c++17",
        "-default-device",
        "--fmad=false",
        "--ftz=false",
        "--prec-div=true",
        "--prec-sqrt=true",
        "-w",
    ];
    exact
        .map(String::from)
        .into_iter()
        .chain([format!("--gpu-architecture=sm_{architecture}")])
        .collect()
}

type Program = *mut c_void;
type Texts = *const *const c_char;
/// The size of something that a program has, and the thing itself.
type Getters = (
    unsafe extern "C" fn(Program, *mut usize) -> c_int,
    unsafe extern "C" fn(Program, *mut u8) -> c_int,
);

pub struct Nvrtc {
    /// Its place, size, age and version.
    identity: String,
    major: c_int,
    architectures: Vec<c_int>,
    create: unsafe extern "C" fn(
        *mut Program,
        *const c_char,
        *const c_char,
        c_int,
        Texts,
        Texts,
    ) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    log: Getters,
    ptx: Getters,
    cubin: Getters,
}

/// A library that is never unloaded.
fn open(path: &Path) -> Result<&'static Library, String> {
    // SAFETY: it is NVRTC, from a place that the user or the system chose.
    Ok(Box::leak(Box::new(unsafe { Library::new(path) }.map_err(|why| why.to_string())?)))
}

impl Nvrtc {
    /// One that builds for `architecture`, and whose code a driver for CUDA `newest` can load.
    pub fn find(architecture: u32, newest: Option<c_int>) -> Result<&'static Self> {
        static FOUND: Mutex<Vec<&Nvrtc>> = Mutex::new(Vec::new());
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(nvrtc) = found.iter().find(|nvrtc| nvrtc.check(architecture, newest).is_ok()) {
            return Ok(nvrtc);
        }
        let named = search::variable("NIKOLA_NVRTC");
        let candidates: Box<dyn Iterator<Item = _>> = match &named {
            Some(path) if path.is_file() => Box::new(std::path::absolute(path).into_iter()),
            Some(folder) => Box::new(search::under(folder).into_iter()),
            None => Box::new(search::candidates()),
        };
        let mut reason = named.map_or("none was found".into(), |path| {
            format!("NIKOLA_NVRTC names {path:?}, which has none")
        });
        for path in candidates {
            match Self::load(&path)
                .and_then(|nvrtc| nvrtc.check(architecture, newest).map(|()| nvrtc))
            {
                Ok(nvrtc) => {
                    found.push(Box::leak(Box::new(nvrtc)));
                    return Ok(found[found.len() - 1]);
                }
                Err(why) => reason = format!("{path:?} does not work ({why})"),
            }
        }
        Err(unavailable(format!(
            "`Cuda` needs NVRTC, NVIDIA's compiler library, and {reason}. {HOW_TO_GET_IT}"
        )))
    }

    fn load(path: &Path) -> Result<Self, String> {
        // NVRTC opens these by name alone, which finds them only if they are loaded already.
        let builtins = search::entries(path.parent().unwrap_or(path), "libnvrtc-builtins.so");
        builtins.iter().for_each(|builtins| _ = open(builtins));
        let (library, file) = (open(path)?, path.metadata().map_err(|why| why.to_string())?);
        macro_rules! symbol {
            ($name:literal) => {
                // SAFETY: each is given the type that `nvrtc.h` declares.
                *unsafe { library.get($name) }.map_err(|why| why.to_string())?
            };
        }
        type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
        let version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
            symbol!(b"nvrtcVersion");
        let (count, list): (Query, Query) =
            (symbol!(b"nvrtcGetNumSupportedArchs"), symbol!(b"nvrtcGetSupportedArchs"));
        let ([mut major, mut minor, mut length], mut architectures) = ([0; 3], Vec::new());
        // SAFETY: each call has room for its answer.
        unsafe {
            version(&mut major, &mut minor);
            count(&mut length);
            architectures.resize(length.max(1) as usize, 0);
            list(architectures.as_mut_ptr());
        }
        Ok(Self {
            identity: format!(
                "NVRTC {major}.{minor} at {path:?} ({} bytes, {})",
                file.len(),
                file.mtime()
            ),
            major,
            architectures,
            create: symbol!(b"nvrtcCreateProgram"),
            compile: symbol!(b"nvrtcCompileProgram"),
            destroy: symbol!(b"nvrtcDestroyProgram"),
            log: (symbol!(b"nvrtcGetProgramLogSize"), symbol!(b"nvrtcGetProgramLog")),
            ptx: (symbol!(b"nvrtcGetPTXSize"), symbol!(b"nvrtcGetPTX")),
            cubin: (symbol!(b"nvrtcGetCUBINSize"), symbol!(b"nvrtcGetCUBIN")),
        })
    }

    pub fn identity(&self) -> &str {
        &self.identity
    }

    fn check(&self, architecture: u32, newest: Option<c_int>) -> Result<(), String> {
        if !self.architectures.iter().any(|&known| known as u32 == architecture) {
            return Err(format!(
                "it builds for the architectures {:?}, but not for {architecture}",
                self.architectures
            ));
        }
        match newest.filter(|&newest| newest < self.major) {
            Some(newest) => Err(format!(
                "it is for CUDA {}, and the driver only for {newest}: use `nvidia-cuda-nvrtc-cu{newest}`",
                self.major
            )),
            None => Ok(()),
        }
    }

    pub fn cubin(&self, source: &str, architecture: u32) -> Result<Vec<u8>> {
        self.build(source, architecture, None, self.cubin)
    }

    pub fn ptx(&self, source: &str, architecture: u32) -> Result<String> {
        self.build(source, architecture, None, self.ptx).map(|ptx| text(&ptx))
    }

    /// What the assembler says of each kernel's registers and spills.
    pub fn report(&self, source: &str, architecture: u32) -> Result<String> {
        self.build(source, architecture, Some("--ptxas-options=-v"), self.log).map(|log| text(&log))
    }

    fn build(
        &self,
        source: &str,
        architecture: u32,
        extra: Option<&str>,
        wanted: Getters,
    ) -> Result<Vec<u8>> {
        let c_string = |text: &str| CString::new(text).expect("generated text has no zero byte");
        let flags: Vec<_> =
            flags(architecture).iter().map(String::as_str).chain(extra).map(c_string).collect();
        let (flags, source): (Vec<_>, _) =
            (flags.iter().map(|flag| flag.as_ptr()).collect(), c_string(source));
        let mut program = ptr::null_mut();
        // SAFETY: the strings outlive the calls, and each buffer has the size that NVRTC asks for.
        unsafe {
            let get = |program, (size, contents): Getters| {
                let mut length = 0;
                (size(program, &mut length) == 0).then_some(())?;
                let mut bytes = vec![0; length];
                (length > 0 && contents(program, bytes.as_mut_ptr()) == 0).then_some(bytes)
            };
            let mut status = (self.create)(
                &mut program,
                source.as_ptr(),
                c"program.cu".as_ptr(),
                0,
                ptr::null(),
                ptr::null(),
            );
            if status == 0 {
                status = (self.compile)(program, flags.len() as c_int, flags.as_ptr());
            }
            let built = (status == 0).then(|| get(program, wanted)).flatten().ok_or_else(|| {
                let log = text(&get(program, self.log).unwrap_or_default());
                let message = format!(
                    "{} could not build the generated CUDA (status {status}). It said: {log:.3000}",
                    self.identity
                );
                // 6 is a mistake in the source; the others are NVRTC's own troubles.
                Error::new(
                    if status == 6 { ErrorKind::Internal } else { ErrorKind::Unavailable },
                    message,
                )
            });
            (self.destroy)(&mut program);
            built
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}
