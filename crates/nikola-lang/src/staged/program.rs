//! Functions that can be compiled.

use super::for_tuples;
use super::types::{Values, flatten};
use crate::trace::{Site, Trace, record};
use crate::{Result, Staged, Target, Ty};

/// A function or closure from at most 12 staged values to a staged value.
#[diagnostic::on_unimplemented(
    message = "this is not a nikola program for target `{B}`",
    label = "expected a function from staged values to staged values",
    note = "every parameter (at most 12) and the result must be an `Exp<{B}, _>`, or a tuple or struct of them",
    note = "bind host parameters with a closure: `|x| f(x, 3)`"
)]
pub trait Program<B, Args> {
    /// Its unstaged signature, as a function pointer: `fn(f32, Array<f32, 1>) -> Array<f32, 1>`.
    type Sig;

    /// Runs it once. `site` answers for whatever has no line of its own.
    #[doc(hidden)]
    fn trace(self, site: Site) -> Result<Trace>;

    /// [`Ty::append_ties`] of each parameter.
    #[doc(hidden)]
    fn ties() -> Vec<bool>;

    /// The same of its result.
    #[doc(hidden)]
    fn result_ties() -> Vec<bool>;
}

macro_rules! program {
    ($($T:ident $V:ident $v:ident),*) => {
        #[diagnostic::do_not_recommend]
        impl<B: Target, F, O, $($V),*> Program<B, ($($V,)*)> for F
        where
            F: FnOnce($($V),*) -> O,
            O: Staged<B>,
            $($V: Staged<B>,)*
        {
            type Sig = fn($($V::Ty),*) -> O::Ty;

            #[allow(unused_mut, unused_variables, reason = "a program may have no parameter")]
            fn trace(self, site: Site) -> Result<Trace> {
                let mut types = Vec::new();
                $($V::Ty::append_types(0, &mut types);)*
                record(site, &types, |params| {
                    let mut params = Values::new(params);
                    flatten(self($(params.next::<B, $V>()),*))
                })
            }

            #[allow(unused_mut, reason = "a program may have no parameter")]
            fn ties() -> Vec<bool> {
                let mut ties = Vec::new();
                $($V::Ty::append_ties(&mut ties);)*
                ties
            }

            fn result_ties() -> Vec<bool> {
                let mut ties = Vec::new();
                <O::Ty as Ty>::append_ties(&mut ties);
                ties
            }
        }
    };
}
program!();
program!(T0 V0 v0);
for_tuples!(program);
