//! A back end that links the generated C with `driver.c`, and runs it as a process of its own: with
//! another compiler, under the sanitizers, or in an emulator. Any warning fails the build.

use super::engine::Engine;
use nikola::{Error, ErrorKind, Result};
use nikola_core::backend::{Artifact, Backend, Executable, Options};
use nikola_core::cpu::{COMPILER_FLAGS, Isa, generate};
use nikola_core::interface::Interface;
use nikola_core::ir::{Function, Type};
use nikola_core::profile::Stopwatch;
use nikola_lang::host::{Argument, Results, Shape};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;
use tempfile::TempDir;

const DRIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/driver.c");
const HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/nikola-core/src/cpu/include");
const SANITIZE: &[&str] =
    &["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"];

#[derive(Clone, Copy, Debug)]
pub struct Toolchain {
    compiler: &'static str,
    isa: Isa,
    flags: &'static [&'static str],
    emulator: Option<&'static str>,
}

impl Toolchain {
    pub fn plain(compiler: &'static str, isa: Isa) -> Self {
        Self { compiler, isa, flags: &[], emulator: None }
    }

    pub fn sanitized(isa: Isa) -> Self {
        Self { flags: SANITIZE, ..Self::plain("gcc", isa) }
    }

    pub fn neon() -> Self {
        let cross = Self::plain("aarch64-linux-gnu-gcc", Isa::Neon);
        Self { flags: &["-static"], emulator: Some("qemu-aarch64"), ..cross }
    }

    /// Each compiler with each instruction set, whether or not this machine can run it.
    pub fn all_for_warnings() -> Vec<Self> {
        let mut isas = vec![Isa::Portable(16), Isa::Portable(32), Isa::Portable(64)];
        isas.extend(if cfg!(target_arch = "x86_64") {
            &[Isa::Sse2, Isa::Avx2, Isa::Avx512][..]
        } else {
            &[Isa::Neon]
        });
        let mut compilers = vec!["gcc", "clang"];
        // The oldest that is supported. Not every system can install it.
        match Command::new("gcc-11").arg("--version").output() {
            Ok(_) => compilers.push("gcc-11"),
            Err(_) => println!("gcc-11 is not installed, and is left out"),
        }
        let native = |compiler| isas.iter().map(move |&isa| Self::plain(compiler, isa));
        compilers.into_iter().flat_map(native).chain([Self::neon()]).collect()
    }

    pub fn engine(self) -> Engine {
        let name = format!("{:?} by {} {}", self.isa, self.compiler, self.flags.join(" "));
        Engine { name, backend: Arc::new(self), options: Options::default() }
    }
}

impl Backend for Toolchain {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        let mut artifact = generate(function, self.isa, options)?;
        let folder = TempDir::new().unwrap();
        let (source, program) = (folder.path().join("program.c"), folder.path().join("program"));
        fs::write(&source, &artifact.source).unwrap();
        let mut command = Command::new(self.compiler);
        command.args(COMPILER_FLAGS).args(self.isa.flags()).args(self.flags);
        command.args(["-Wall", "-Wextra", "-Werror", "-pipe", "-I", HEADERS, DRIVER]);
        let output = command.arg(&source).arg("-lm").arg("-o").arg(&program).output();
        let output = output.unwrap_or_else(|why| panic!("cannot run `{}`: {why}", self.compiler));
        if !output.status.success() {
            let said = format!("{:.3000}", String::from_utf8_lossy(&output.stderr));
            return Err(Error::new(ErrorKind::Internal, format!("{self:?}:\n{said}")));
        }
        artifact.code = fs::read(program).unwrap();
        Ok(artifact)
    }

    unsafe fn load(&self, artifact: &Artifact, _: &Options) -> Result<Box<dyn Executable>> {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = folder.path().join("program");
        fs::write(&path, &artifact.code).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o700)).unwrap();
        Ok(Box::new(Process { toolchain: *self, folder, interface: artifact.interface.clone() }))
    }
}

struct Process {
    toolchain: Toolchain,
    folder: TempDir,
    interface: Arc<Interface>,
}

impl Process {
    fn result_types(&self) -> Vec<Type> {
        self.interface.results.iter().map(|outlet| outlet.ty).collect()
    }

    /// # Safety
    /// As `Executable::run`.
    unsafe fn request(&self, arguments: &[Argument]) -> Vec<u8> {
        let words =
            |words: &[i64]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
        let mut request = words(&[(arguments.len() + self.interface.constants.len()) as i64]);
        let given = arguments.iter().copied().zip(self.interface.params.iter().copied());
        let constants = self
            .interface
            .constants
            .iter()
            .map(|data| (Argument::of_data(data), Type::new(data.ty(), 1)));
        for (argument, ty) in given.chain(constants) {
            let count: i64 = argument.shape[..ty.rank()].iter().product();
            let bytes = if ty.is_array() { count * ty.scalar.size() as i64 } else { 0 };
            request
                .extend(words(&[&[argument.bits as i64], &argument.shape[..], &[bytes]].concat()));
            if bytes > 0 {
                // SAFETY: the caller's promise.
                request
                    .extend(unsafe { std::slice::from_raw_parts(argument.data, bytes as usize) });
            }
        }
        let results = self.result_types();
        request.extend(words(&[results.len() as i64]));
        request.extend(
            results.iter().flat_map(|ty| words(&[ty.rank() as i64, ty.scalar.size() as i64])),
        );
        request
    }

    fn exchange(&self, request: &[u8]) -> Vec<u8> {
        let (program, input) =
            (self.folder.path().join("program"), self.folder.path().join("input"));
        fs::write(&input, request).unwrap();
        let mut command = Command::new(self.toolchain.emulator.map_or(program.clone(), Into::into));
        command.args(self.toolchain.emulator.map(|_| program));
        // A runtime frees what is left when the program returns, and the driver leaves that to exit.
        command.env("ASAN_OPTIONS", "detect_leaks=0");
        let output = loop {
            match command.stdin(File::open(&input).unwrap()).output() {
                // Another thread forked while the file was being written, and is about to close it.
                Err(why) if why.kind() == std::io::ErrorKind::ExecutableFileBusy => {}
                output => {
                    break output.unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
                }
            }
        };
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success(),
            "{} from {:?}:\n{said:.3000}",
            output.status,
            self.toolchain
        );
        output.stdout
    }
}

fn take_word(reply: &mut &[u8]) -> i64 {
    i64::from_ne_bytes(reply.split_off(..8).expect("the reply is whole").try_into().unwrap())
}

impl Executable for Process {
    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        _: Option<&mut Stopwatch>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let reply = self.exchange(&unsafe { self.request(arguments) });
        let reply = &mut &reply[..];
        if take_word(reply) != 0 {
            let check = take_word(reply) as usize;
            let details: Vec<_> = (0..take_word(reply)).map(|_| take_word(reply)).collect();
            return Err(self.interface.failure(check, &details));
        }
        for (number, ty) in self.result_types().into_iter().enumerate() {
            results.set_scalar(number, take_word(reply) as u64);
            let shape: Shape = std::array::from_fn(|_| take_word(reply));
            let bytes = take_word(reply) as usize;
            let elements = reply.split_off(..bytes).expect("the reply is whole");
            if ty.is_array() {
                let shape = &shape[..ty.rank()];
                assert_eq!(bytes, shape.iter().product::<i64>() as usize * ty.scalar.size());
                let place = results.place(number, ty.scalar, shape)?;
                // SAFETY: `place` has room for that shape, which is `bytes` long.
                unsafe { place.copy_from_nonoverlapping(elements.as_ptr(), bytes) };
            }
        }
        Ok(())
    }
}
