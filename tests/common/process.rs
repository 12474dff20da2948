//! For tests that need a process to themselves: its environment, its threads or its allocator.

use std::process::Command;

const ROLE: &str = "NIKOLA_TEST_ROLE";

/// What the parent asked of this process, if it is a child.
pub fn role() -> Option<String> {
    std::env::var(ROLE).ok()
}

/// A command that runs the current test again, alone, where [`role`] gives `role`.
pub fn this_test_again(role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(std::thread::current().name().expect("a test's thread has its name"));
    command.args(["--exact", "--include-ignored", "--nocapture"]).env(ROLE, role);
    command
}

/// Checks that a child ran one test, and passed it.
#[track_caller]
pub fn assert_passed(output: std::process::Output) {
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    let passed = output.status.success() && stdout.contains(" 1 passed");
    assert!(passed, "the child ended with {}:\n{stdout}\n{stderr}", output.status);
}

/// Runs `test` in a process where nothing else runs.
#[track_caller]
pub fn alone(test: impl FnOnce()) {
    match role() {
        Some(_) => test(),
        None => assert_passed(this_test_again("alone").output().unwrap()),
    }
}

/// Runs `test` on a stack of the size that Rust gives a new thread, whatever `RUST_MIN_STACK` says.
pub fn on_small_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, test);
        thread.unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
}
