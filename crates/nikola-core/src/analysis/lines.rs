//! Where a kernel's operations came from.

use crate::ir::{Function, RegionId};
use std::collections::BTreeSet;

/// The user's lines that are in `region`, in words.
pub fn fused_lines(function: &Function, region: RegionId) -> Option<String> {
    let mut lines = BTreeSet::new();
    function.walk(region, &mut |_, op| {
        let site = function.sites.get(op.site);
        lines.insert((&site.file, site.line));
    });
    let lines: Vec<_> = lines.into_iter().collect();
    let of_file = |lines: &[(_, u32)]| {
        let numbers: Vec<_> = lines.iter().map(|(_, line)| line.to_string()).collect();
        format!("{} line {}", lines[0].0, numbers.join(", "))
    };
    let files: Vec<_> = lines.chunk_by(|a, b| a.0 == b.0).map(of_file).collect();
    (!files.is_empty()).then(|| format!("fused from {}", files.join("; ")))
}
