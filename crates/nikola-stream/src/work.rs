//! A filter without its Rust types: the trace of one firing, and what is known of it.

use crate::failure::{blame, panicked};
use crate::outline::{FilterOutline, MAX_ELEMENTS};
use crate::state::Slot;
use crate::{Rate, Verilog};
use nikola_core::analysis::region_cost;
use nikola_core::backend::Options;
use nikola_core::ir::Function;
use nikola_core::passes;
use nikola_core::reify::reify;
use nikola_lang::library::array::{len, load, tabulate};
use nikola_lang::table::{ScalarType, Type};
use nikola_lang::trace::{Site, Trace, Value, record, splice};
use nikola_lang::{Error, ErrorKind, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Work {
    /// From the state and a block's columns to the same again.
    pub trace: Arc<Trace>,
    pub rate: Rate,
    /// The line that made the filter.
    pub site: Site,
    /// The state before the first firing.
    pub initial: Vec<Slot>,
    /// The fields of an element that it takes.
    pub input: Vec<ScalarType>,
    pub output: Vec<ScalarType>,
    /// Whether the length of its output shows only when it runs.
    pub needs_length_check: bool,
    /// What stands for it in hardware.
    #[cfg_attr(not(feature = "fpga"), allow(dead_code))]
    pub verilog: Option<Verilog>,
}

impl Work {
    /// Traces a filter, and checks what can be checked before it runs.
    pub fn new(
        name: &str,
        rate: Rate,
        site: impl Into<Site>,
        initial: Result<Vec<Slot>>,
        trace: impl FnOnce() -> Result<Trace>,
    ) -> Result<(FilterOutline, Self)> {
        let site: Site = site.into();
        let traced = || {
            let trace = catch_unwind(AssertUnwindSafe(trace)).map_err(panicked)??;
            let (initial, body) = (initial?, &trace.scopes[0]);
            let fields = |values: &[Value]| -> Vec<_> {
                values[initial.len()..].iter().map(|column| column.scalar()).collect()
            };
            let (input, output) = (fields(&body.params), fields(&body.yields));
            let (trace, site, verilog) = (Arc::new(trace), site.clone(), None);
            Self { trace, rate, site, initial, input, output, needs_length_check: true, verilog }
                .study(name)
        };
        traced().map_err(|error| blame(&format!("filter `{name}`"), &error.at(site)))
    }

    fn study(mut self, name: &str) -> Result<(FilterOutline, Self)> {
        let Rate { takes, gives, look_back } = self.rate;
        let mut outline = FilterOutline::new(name, takes, gives);
        outline.look_back = look_back;
        outline.input_bytes = element_bytes(&self.input);
        outline.output_bytes = element_bytes(&self.output);
        outline.state_bytes = self.initial.iter().map(Slot::bytes).sum();
        // The outline refuses these, with its own words.
        if takes.min(gives) == 0 || takes.max(gives).max(look_back) > MAX_ELEMENTS {
            return Ok((outline, self));
        }
        let firing = self.one_firing()?;
        // Only once it is optimised, since the checks of sizes are traced with floats.
        let body = firing.body();
        let mut values = [&body.params[..], &body.yields].concat();
        firing.walk(Function::BODY, &mut |_, op| values.extend(op.results()));
        outline.floats = values.iter().any(|&value| firing.ty(value).scalar.is_float());
        outline.operations = region_cost(&firing, Function::BODY) as f64;
        if let Some(length) = firing.as_constant(firing.body().yields[0]) {
            if !length.is(gives as i128) {
                let length = length.as_int();
                let message = format!("it gives {length} elements, but its rate says {gives}");
                return Err(Error::new(ErrorKind::Shape, message));
            }
            self.needs_length_check = false;
        }
        Ok((outline, self))
    }

    /// A firing on a block of the true length, optimised. It first gives its output's length.
    fn one_firing(&self) -> Result<Function> {
        let params: Vec<Type> = self.trace.scopes[0].params.iter().map(|p| p.ty()).collect();
        let trace = record(self.site.clone(), &params, |params| {
            let (state, columns) = params.split_at(self.initial.len());
            let length = Value::index_constant((self.rate.look_back + self.rate.takes) as i64);
            let block = tabulate(&[length], &|at| Ok(load(columns, at)))?;
            let results = splice(&self.trace, &[state, &block].concat(), &Site::clone)?;
            Ok([&[len(&results[state.len()..])], &results[..]].concat())
        })?;
        passes::optimise(reify(&trace), &Options::default())
    }
}

pub(crate) fn element_bytes(fields: &[ScalarType]) -> usize {
    fields.iter().map(|field| field.size()).sum()
}

pub(crate) fn refuse_rate(name: &str, length: usize, step: usize) -> Error {
    let message =
        format!("filter `{name}`: its window of {length} is shorter than its step of {step}");
    Error::new(ErrorKind::Size, message)
}
