//! What the runner of a built program must know of it, once the IR is gone.

use crate::analysis::can_overwrite_parameter;
use crate::ir::{Check, Data, Failure, Function, SiteId, Sites, Type};
use nikola_lang::{Error, ErrorKind};
use std::sync::Arc;

#[derive(Clone)]
pub struct Interface {
    pub params: Vec<Type>,
    pub results: Vec<Outlet>,
    /// The meaning of each failure number in the code.
    pub checks: Vec<(Check, SiteId)>,
    /// The constant arrays, which the code takes after its own arguments.
    pub constants: Vec<Arc<Data>>,
    pub sites: Arc<Sites>,
}
nikola_lang::packed!(struct Interface { params, results, checks, constants, sites });

/// One flat result.
#[derive(Clone)]
pub struct Outlet {
    pub ty: Type,
    /// The line that makes it.
    pub site: SiteId,
    /// Whether it may be written over the argument in its position, where they have one shape.
    pub can_overwrite: bool,
}
nikola_lang::packed!(struct Outlet { ty, site, can_overwrite });

impl Interface {
    /// That of code which has no checks and takes no constants. `keeps_program_order` if each
    /// result is written only once the operations before its own have ended.
    pub fn of(function: &Function, keeps_program_order: bool) -> Self {
        let (params, yields) = (function.types(&function.body().params), &function.body().yields);
        let may_update = keeps_program_order && params.starts_with(&function.types(yields));
        let outlet = |(number, &result)| Outlet {
            ty: function.ty(result),
            site: function.producer(result).map_or(SiteId(0), |op| op.site),
            can_overwrite: may_update
                && function.ty(result).is_array()
                && can_overwrite_parameter(function, number),
        };
        Self {
            params,
            results: yields.iter().enumerate().map(outlet).collect(),
            checks: Vec::new(),
            constants: Vec::new(),
            sites: function.sites.clone(),
        }
    }

    /// The error of the check with this number.
    pub fn failure(&self, check: usize, details: &[i64]) -> Error {
        let (check, site) = self.checks[check].clone();
        self.sites.error(&Failure { check, site, details: details.to_vec() })
    }

    /// Places an error in finding room for a result. Storage of the wrong shape is the call's
    /// mistake; a size too large is the program's.
    pub fn place_error(&self, result: usize, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Shape => error,
            _ => error.at(self.sites.get(self.results[result].site).clone()),
        }
    }
}
