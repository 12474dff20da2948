//! What must hold of any text at all.

use nikola_core::backend::{Math, Options};
use nikola_core::cpu::{Isa, generate};
use nikola_core::ir::{Function, verify};
use nikola_core::passes;
use nikola_core::text::{parse, print};
use nikola_lang::{Error, ErrorKind};

/// Panics unless `text` is refused at a place in it, or goes all the way to C. It gives the
/// function, if there is one. `variety` picks the width, the options and a pass to run alone.
pub fn judge(text: &str, variety: usize) -> Option<Function> {
    let function = parse(text, "test.nk").map_err(|error| check_refusal(text, &error)).ok()?;
    check_printing(&function);

    let mut changed = function.clone();
    if passes::ALL[variety % passes::ALL.len()].apply(&mut changed).unwrap() {
        check_printing(&changed);
    }

    let isa = [Isa::Avx2, Isa::Sse2, Isa::Avx512, Isa::Neon][variety % 4];
    let math = if variety.is_multiple_of(3) { Math::Fast } else { Math::Exact };
    let options = Options { math, unoptimised: variety.is_multiple_of(5), ..Options::default() };
    if let Err(error) = generate(function.clone(), isa, &options) {
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    }
    Some(function)
}

fn check_refusal(text: &str, error: &Error) {
    assert!(matches!(error.kind(), ErrorKind::Program | ErrorKind::Limit), "{error}");
    let site = error.site().expect("it has a place");
    let text = text.replace("\r\n", "\n");
    let line = text.split(['\n', '\r']).nth(site.line as usize - 1).expect("the text has the line");
    assert_eq!(site.file, "test.nk");
    assert!((1..=line.chars().count() + 1).contains(&(site.column as usize)), "{error}");
}

fn check_printing(function: &Function) {
    verify(function).unwrap();
    let printed = print(function);
    let again = parse(&printed, "test.nk").unwrap_or_else(|error| panic!("{error}\n{printed}"));
    assert_eq!(print(&again), printed);
}
