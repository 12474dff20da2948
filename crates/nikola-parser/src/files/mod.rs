//! A parser as files: its Verilog, and its `layout`, which is also a C `header`.

mod header;
mod layout;

use crate::design::Design;
use nikola_lang::Result;
use nikola_rtl::files::write;
use nikola_rtl::names::check_name;
use std::path::Path;

/// It changes when a field goes or changes its meaning, and not when one is added.
const VERSION: u64 = 1;

pub fn write_design(design: &Design, folder: &Path, name: &str) -> Result<()> {
    check_name(name, &design.ports)?;
    let mut files = vec![(format!("{name}.v"), design.top_named(name))];
    files.extend(design.modules.iter().map(|used| (format!("{}.v", used.name), used.text.into())));
    let layout = layout::json(design, name, files.iter().map(|(file, _)| file));
    files.push((format!("{name}.json"), format!("{layout}\n")));
    files.push((format!("{name}.h"), header::text(design, name)));
    write(folder, files)
}
