//! Calling a program whose signature is known only at run time.

use crate::backend::Executable;
use crate::interface::Interface;
use crate::profile::Stopwatch;
use nikola_lang::host::{Argument, Results};
use nikola_lang::{AnyArray, Error, ErrorKind, Result};

/// Checks the types of `arguments`, runs the program, and gives its results on the host.
///
/// # Safety
/// `interface` is that of the artifact which `executable` was loaded from.
pub unsafe fn call(
    executable: &dyn Executable,
    interface: &Interface,
    arguments: &[&AnyArray],
    stopwatch: Option<&mut Stopwatch>,
) -> Result<Vec<AnyArray>> {
    let (flat, mut results) = (lend(interface, arguments)?, Results::default());
    results.expect(interface.results.len());
    // SAFETY: the types match, the arrays are borrowed, and no storage is offered.
    unsafe { executable.run_timed(&flat, &mut results, stopwatch) }?;
    interface.results.iter().map(|outlet| results.take_any(outlet.ty)).collect()
}

/// Points into `arguments`, if they have the types of the parameters.
pub(crate) fn lend(interface: &Interface, arguments: &[&AnyArray]) -> Result<Vec<Argument>> {
    let refuse = |message| Err(Error::new(ErrorKind::Shape, message));
    let (wanted, given) = (interface.params.len(), arguments.len());
    if wanted != given {
        return refuse(format!("the program takes {wanted} argument(s), but was given {given}"));
    }
    for (number, (&wanted, given)) in (1..).zip(interface.params.iter().zip(arguments)) {
        if wanted != given.ty() {
            return refuse(format!("argument {number} must be {wanted}, but is {}", given.ty()));
        }
    }
    Ok(arguments.iter().map(|argument| argument.as_argument()).collect())
}
