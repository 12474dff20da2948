//! The fixed Verilog that designs are built from.

/// A module in a file of its own.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub name: &'static str,
    pub text: &'static str,
    /// The modules that it has instances of.
    pub uses: &'static [&'static Module],
}

/// Adds `module` and all that it uses, but for those that `modules` has already.
pub fn add_with_parts(module: &'static Module, modules: &mut Vec<&'static Module>) {
    if modules.iter().all(|known| known.name != module.name) {
        modules.push(module);
        module.uses.iter().for_each(|used| add_with_parts(used, modules));
    }
}

/// Declares the module in `verilog/NAME.v`, with those that it uses.
#[macro_export]
macro_rules! module {
    ($name:literal $(, $used:ident)*) => {
        $crate::module::Module {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/verilog/", $name, ".v")),
            uses: &[$(&$used),*],
        }
    };
}
