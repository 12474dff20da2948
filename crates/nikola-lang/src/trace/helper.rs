//! The `main` of the helper that `precompile` builds from a user's module.
//!
//! It takes an entry's name and a path. There it writes an `Option<Trace>`, which is `None` for an
//! entry that a `cfg` left out; or a [`Mistake`], and exits with [`MISTAKE`].

use super::recorder::ON_REFUSAL;
use super::{Site, Trace};
use crate::packing::{Packed, Packer};
use crate::{Error, Program, Result};
use std::panic::{self, Location, UnwindSafe};
use std::sync::Mutex;
use std::{env, fs, process};

pub const MISTAKE: i32 = 77;

pub struct Mistake {
    pub message: String,
    pub site: Option<Site>,
}
crate::packed!(struct Mistake { message, site });

#[track_caller]
pub fn trace<B, Args>(_: Option<B>, program: impl Program<B, Args>) -> Result<Trace> {
    program.trace(Location::caller().into())
}

pub fn main(trace_entry: impl FnOnce(&str) -> Option<Result<Trace>> + UnwindSafe) {
    static LAST_PANIC: Mutex<Option<Mistake>> = Mutex::new(None);
    let last_panic = || LAST_PANIC.lock().expect("nothing panics under this lock");
    // The module may catch a panic itself, so the hook only takes note.
    panic::set_hook(Box::new(move |panic| {
        let cause = panic.payload_as_str().unwrap_or("no message");
        let site = panic.location().map(|place| Site {
            file: place.file().to_owned().into(),
            line: place.line(),
            column: place.column(),
        });
        *last_panic() = Some(Mistake { message: format!("this panicked: {cause}"), site });
    }));
    // An abandoned trace goes on in silence, and a loop in it might never end.
    ON_REFUSAL.get_or_init(|| refuse);

    let name = env::args().nth(1).expect("the helper is given a name");
    match panic::catch_unwind(|| trace_entry(&name).transpose()) {
        Ok(Ok(trace)) => answer(0, &trace),
        Ok(Err(error)) => refuse(&error),
        Err(_) => {
            let unseen = Mistake { message: "this panicked".into(), site: None };
            answer(MISTAKE, &last_panic().take().unwrap_or(unseen))
        }
    }
}

fn refuse(error: &Error) -> ! {
    answer(MISTAKE, &Mistake { message: error.message().into(), site: error.site().cloned() })
}

fn answer(status: i32, value: &impl Packed) -> ! {
    let mut packer = Packer::default();
    packer.put(value);
    let path = env::args_os().nth(2).expect("the helper is given a path");
    process::exit(if fs::write(path, packer.bytes).is_ok() { status } else { 1 })
}
