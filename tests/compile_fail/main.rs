//! Mistakes that must not compile, and what rustc says of each. `TRYBUILD=overwrite` refreshes the
//! messages, which may change with rustc: read them before you commit them.

#[test]
fn mistakes_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/cases/*.rs");
}
