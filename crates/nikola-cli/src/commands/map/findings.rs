//! What a check and a profile found, as text and as JSON.

use crate::failure::{Failure, Result};
use crate::report::Report;
use nikola_stream::{Outline, Usage};
use serde_json::{Value, json};

pub fn usage(usage: &Usage) -> Value {
    json!({
        "place": usage.place,
        "resource": usage.resource.to_string().to_lowercase().replace(' ', "_"),
        "needed": usage.needed,
        "available": usage.available,
        "is_exceeded": usage.is_exceeded(),
        "filters": usage.filters,
    })
}

/// It fails if a budget is exceeded.
pub fn check(found: &nikola_stream::Report, report: &mut Report) -> Result<()> {
    report.line(found);
    report.field("usages", found.usages.iter().map(usage).collect::<Value>());
    report.field("bottleneck", usage(&found.bottleneck));
    report.field("remarks", found.notes.clone());
    found.bottleneck.error().map(Failure::of_input).map_or(Ok(()), Err)
}

pub fn profile(measured: &Outline, report: &mut Report) {
    let run = measured.measurement().expect("a profile has its figures");
    let elements = run.edges[0].bytes / measured.edges()[0].element_bytes as u64;
    let busy: f64 = run.actors.iter().map(|actor| actor.seconds).sum();
    let width = measured.actors().iter().map(|actor| actor.name.chars().count()).max().unwrap_or(0);
    report.line(format!("{elements} elements in {:.3} s, with each filter apart:", run.seconds));
    let mut filters = Vec::new();
    for (actor, figures) in measured.actors().iter().zip(&run.actors) {
        let (name, seconds, firings) = (&actor.name, figures.seconds, figures.firings);
        let share = 100.0 * seconds / busy.max(f64::MIN_POSITIVE);
        report.line(format!(
            "  {name:width$}  {:10.3} ms  {share:3.0}%  {firings:>12} firings",
            seconds * 1e3
        ));
        filters.push(json!({ "name": name, "seconds": seconds, "firings": firings }));
    }
    report.field("elements", elements);
    report.field("seconds", run.seconds);
    report.field("filters", filters);
}
