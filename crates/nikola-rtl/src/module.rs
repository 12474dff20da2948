//! The fixed Verilog that designs are built from.

/// A module in a file of its own.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub name: &'static str,
    pub text: &'static str,
    /// The modules that it has instances of.
    pub uses: &'static [&'static Module],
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
