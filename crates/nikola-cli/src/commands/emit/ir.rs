//! IR text, as it is read or after any pass.

use super::{Emit, Emitted};
use crate::failure::{Result, Status};
use crate::inputs::names;
use crate::names::{identifiers, quoted};
use crate::program::Program;
use crate::report::Report;
use nikola_core::text;
use std::collections::{HashMap, HashSet};

/// Each pass's name, with the number of its turn after the first.
fn labels<'a>(passes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut turns = HashMap::new();
    let label = |name| match *turns.entry(name).and_modify(|turn| *turn += 1).or_insert(1) {
        1 => String::from(name),
        turn => format!("{name}:{turn}"),
    };
    passes.map(label).collect()
}

impl Emit {
    pub(super) fn list_passes(&self, program: &Program, report: &mut Report) -> Result<()> {
        let steps = self.settings.passes(self.target(), &program.function)?;
        let labels = labels(steps.iter().map(|(name, _)| *name));
        labels.iter().for_each(|label| report.line(label));
        report.field("passes", labels);
        Ok(())
    }

    pub(super) fn after_pass(&self, program: &Program) -> Result<Program> {
        let Some(wanted) = &self.after else { return Ok(program.clone()) };
        let mut steps = self.settings.passes(self.target(), &program.function)?;
        let labels = labels(steps.iter().map(|(name, _)| *name));
        let position = match wanted.strip_suffix(":1").unwrap_or(wanted) {
            "last" => labels.len().checked_sub(1),
            wanted => labels.iter().position(|label| label == wanted),
        };
        let position = position.ok_or_else(|| {
            let (target, wanted, all) = (self.target().name(), quoted(wanted), labels.join(", "));
            Status::Usage
                .because(format!("{target} runs no pass {wanted} on this program, only {all}"))
        })?;
        Ok(Program { function: steps.swap_remove(position).1, ..program.clone() })
    }
}

pub fn emit(stem: String, program: &Program) -> Emitted {
    let ((program, weights), mut taken) = (program.without_weights(), HashSet::new());
    let claim = |name: &str| text::can_name_parameter(name) && taken.insert(name.to_owned());
    let names = identifiers(&names(&program.inputs), claim);
    let text = text::print_with_names(&program.function, &names);
    let results = (0..program.outputs.len()).map(|number| format!("result{number}"));
    let names: Vec<_> = names.into_iter().chain(results).collect();
    Emitted::new(stem, text).with_names(&program, &names, weights)
}
