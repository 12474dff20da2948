//! A C compiler that is missing, or does not work.

use crate::common::process::{assert_passed, role};
use crate::sandbox::Found::Miss;
use crate::sandbox::Sandbox;
use nikola::ErrorKind;
use nikola::prelude::*;

/// In a child whose role starts so, compiling must fail with the rest of the role in its message.
const REFUSED: &str = "refused: ";

/// Runs `test` in the parent. A child compiles, and then must fail or work as its role says.
fn with_refusals(test: impl FnOnce(&Sandbox)) {
    let Some(role) = role() else { return test(&Sandbox::new()) };
    let (outcome, line) = (Cpu::new().and_then(|cpu| cpu.compile(|x: Ix<Cpu>| x + 1)), line!());
    let Some(words) = role.strip_prefix(REFUSED) else {
        return assert_eq!(outcome.unwrap().call(1).unwrap(), 2);
    };
    let error = outcome.unwrap_err();
    assert_eq!(
        (error.kind(), error.file(), error.line()),
        (ErrorKind::Unavailable, Some(file!()), Some(line))
    );
    assert!(words.split(", ").all(|word| error.message().contains(word)), "{error}");
    assert_eq!(Interp::new().unwrap().compile(|x: Ix<Interp>| x + 1).unwrap().call(1).unwrap(), 2);
}

#[test]
fn without_a_compiler_the_error_says_how_to_get_one() {
    with_refusals(|sandbox| {
        let mut child = sandbox.child("refused: `cc`, not found, apt install, NIKOLA_CC");
        assert_passed(
            child.env_remove("NIKOLA_CC").env("PATH", sandbox.path("tmp")).output().unwrap(),
        );
        for name in ["absent", "builds", "tmp"] {
            let mut child = sandbox.child(&format!("refused: {name}`, apt install"));
            assert_passed(child.env("NIKOLA_CC", sandbox.path(name)).output().unwrap());
        }
    });
}

#[test]
fn a_compiler_that_fails_is_quoted() {
    with_refusals(|sandbox| {
        sandbox.set_compiler("echo 'the licence has run out' >&2; exit 3");
        assert_eq!(sandbox.add("refused: /compiler`, the licence has run out"), Miss);
        sandbox.set_compiler("exit 0");
        assert_eq!(sandbox.add("refused: /compiler`"), Miss);
        assert!(sandbox.entries().is_empty());
    });
}

/// As when the disk fills for a moment, and the linker does not notice.
#[test]
fn a_library_that_does_not_load_is_not_kept() {
    with_refusals(|sandbox| {
        sandbox.set_compiler(
            r#"[ -e "$here/mended" ] && exec cc "$@"
            while [ "$1" != -o ]; do shift; done
            : > "$2""#,
        );
        assert_eq!(sandbox.add("refused: "), Miss);
        std::fs::write(sandbox.path("mended"), "").unwrap();
        assert_eq!(sandbox.add("works"), Miss);
    });
}
