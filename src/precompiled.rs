//! Loading what `precompile` and [`build`](crate::build) have stored.

use crate::compiled::{Signature, describe};
use crate::{Compiled, Device, Error, ErrorKind, Result, Target};
use nikola_core::ahead::restore;
use nikola_lang::at_caller;

/// Declares the function that loads one stored program. Being a macro of this crate, it may use
/// `unsafe` in a crate that forbids it.
#[macro_export]
#[doc(hidden)]
macro_rules! __loader {
    ($(#[$attribute:meta])* $name:ident, $target:ident, $signature:ty, $stored:expr) => {
        $(#[$attribute])*
        #[track_caller]
        #[allow(dead_code, non_snake_case, clippy::type_complexity)]
        pub fn $name(
            device: &$crate::Device<$crate::$target>,
        ) -> $crate::Result<$crate::Compiled<$crate::$target, $signature>> {
            let stored: &'static [u8] = $stored;
            // SAFETY: nikola stored these bytes for this target.
            unsafe { $crate::__private::load(device, stored) }
        }
    };
}

/// # Safety
/// `stored` is what `nikola_core::ahead::store` gave for this target.
#[track_caller]
pub unsafe fn load<B: Target, Sig: Signature>(
    device: &Device<B>,
    stored: &'static [u8],
) -> Result<Compiled<B, Sig>> {
    at_caller(|| {
        let backend = device.backend.ahead_of_time().ok_or_else(|| {
            let message = "a precompiled design has streams and no memory, so a device with a card \
                           cannot load it: use `compile` there";
            Error::new(ErrorKind::Unavailable, message)
        })?;
        let artifact = restore(backend, stored)?;
        let results: Vec<_> = artifact.interface.results.iter().map(|outlet| outlet.ty).collect();
        let (built, declared) = ((artifact.interface.params.clone(), results), Sig::flat_types());
        if built != declared {
            let message = format!(
                "this program was built as {}, but its types here are {}; define them alike for \
                 the build and for the crate",
                describe(&built.0, &built.1),
                describe(&declared.0, &declared.1),
            );
            return Err(Error::new(ErrorKind::Program, message));
        }
        // SAFETY: this kind of back end built it, and it has the signature `Sig`.
        unsafe { Compiled::load(device, artifact) }
    })
}
