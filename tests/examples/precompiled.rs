//! `precompiled` runs on a machine that has no tools.

use crate::EXAMPLES;
use std::process::Command;

/// The instruction set that it picks, and the figures that it prints.
fn run_with_nothing(command: &mut Command) -> (String, String) {
    // No folder can be made under a file, so it has no place to write, either.
    let nowhere = EXAMPLES.join("precompiled/folder");
    command.env_clear().env("PATH", "").env("TMPDIR", &nowhere).env("NIKOLA_CACHE_DIR", &nowhere);
    if !cfg!(target_os = "linux") {
        command.env_remove("TMPDIR");
    }
    let output = command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let (target, figures) = printed.split_once('\n').unwrap();
    (target.into(), figures.into())
}

#[test]
fn it_filters_with_an_empty_path() {
    let (target, figures) = run_with_nothing(&mut Command::new(EXAMPLES.join("precompiled")));
    assert!(target.starts_with(&format!("CPU: {},", nikola_core::cpu::Isa::native())), "{target}");
    let rms = |line: &str| line.split_whitespace().last()?.parse().ok();
    let [low, edge, high] = figures.lines().filter_map(rms).collect::<Vec<f64>>()[..] else {
        panic!("{figures}")
    };
    // A sine keeps its level in the pass band, has half at the cutoff, and is gone past that.
    let sine = 0.5f64.sqrt();
    assert!(
        (low - sine).abs() < 0.01 && (edge - sine / 2.0).abs() < 0.01 && high < 0.005,
        "{figures}"
    );
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[ignore = "needs qemu-x86_64"]
fn it_picks_the_code_that_an_older_processor_can_run() {
    let path = std::env::var_os("PATH").unwrap();
    let mut places = std::env::split_paths(&path).map(|folder| folder.join("qemu-x86_64"));
    let qemu = places.find(|place| place.is_file()).expect("qemu-x86_64 is installed");
    let (_, wanted) = run_with_nothing(&mut Command::new(EXAMPLES.join("precompiled")));
    for (processor, isa) in [("core2duo", "SSE2"), ("SandyBridge", "SSE2"), ("Haswell", "AVX2")] {
        let mut command = Command::new(&qemu);
        let (target, figures) =
            run_with_nothing(command.args(["-cpu", processor]).arg(EXAMPLES.join("precompiled")));
        assert!(target.starts_with(&format!("CPU: {isa},")), "{processor}: {target}");
        assert_eq!(figures, wanted);
    }
}
