//! A program's header.

use super::entry::Named;
use super::{Entry, comment};
use crate::interface::Interface;

const CONTRACT: &str = "\
`context` may be null. Arrays are in row-major order; the call only reads them, and keeps no
pointer. A result's storage must not overlap an argument or another result, except as above.

It gives NIKOLA_OK, or the kind of failure, with the reason in `context->message`. A call that
fails has freed all that it allocated, and what your storage holds is unspecified. If a result
did not fit, its `shape` says what it needs. Threads may call at once, each with its own context.";

fn describe(named: &Named) -> String {
    let (name, ty) = (&named.name, named.ty);
    match ty.rank() {
        0 => format!("  {name}: {ty}"),
        rank => format!("  {name}: an array of {}, of rank {rank}", ty.scalar),
    }
}

impl Entry {
    /// `notes` says how to build the source, and whatever else is particular to the back end.
    pub fn header(&self, interface: &Interface, notes: &str) -> String {
        let mut lines = vec![String::from("It takes:")];
        for (number, param) in self.params.iter().enumerate() {
            let tie = param.is_tied.then(|| &self.params[number - 1].name);
            let tie = tie.map(|before| format!(", with the shape of `{before}`"));
            lines.push(describe(param) + &tie.unwrap_or_default());
        }
        lines.push("and gives:".into());
        for (number, result) in self.results.iter().enumerate() {
            let over = interface.results[number].can_overwrite.then(|| &self.params[number].name);
            let over =
                over.map(|param| format!(", which may overwrite `{param}` if it has its shape"));
            lines.push(describe(result) + &over.unwrap_or_default());
        }
        let name = &self.name;
        format!(
            "{}//\n{}\n\
             #ifndef NIKOLA_PROGRAM_{name}\n#define NIKOLA_PROGRAM_{name}\n\n{}\n\
             #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
             {}//\n{}{};\n\n\
             // Frees the `data` of a result that `{name}` allocated. It ignores null. For a result in a\n\
             // block, it counts as a call with that block's context.\n\
             void {name}_free(void *data);\n\n\
             #ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
            self.origin(),
            comment(notes),
            include_str!("include/types.h"),
            comment(&lines.join("\n")),
            comment(CONTRACT),
            self.signature(),
        )
    }
}
