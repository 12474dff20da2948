//! `doctor`, `cache`, and what every command shares.

use crate::help::commands;
use crate::shell::{BAD_INPUT, Shell, UNAVAILABLE, USAGE, has, outcome};
use serde_json::json;

#[test]
fn doctor_tries_each_target_and_says_how_to_get_the_others() {
    let shell = Shell::without_devices().with("NIKOLA_CLANG", "missing");
    let report = shell.json(0, "doctor");
    let works = |list: &str| {
        report[list].as_array().unwrap().iter().map(|it| it["works"] == true).collect::<Vec<_>>()
    };
    assert_eq!(
        (works("targets"), works("formats")),
        (vec![true, true, false, false], vec![false; 3])
    );
    has(&report["targets"][3]["detail"].to_string(), "apt install verilator");
    // This compiler is found, and gives its version, but builds nothing.
    shell.script("printf '#!/bin/sh\\n[ \"$1\" = --version ]\\n' >cc; chmod +x cc");
    let said =
        shell.with("NIKOLA_CC", "cc").fails(UNAVAILABLE, "doctor -t cpu", "cpu does not work");
    has(&said, "could not build");
}

#[test]
fn clearing_the_cache_removes_only_its_programs() {
    let shell = Shell::new().with("NIKOLA_CACHE_DIR", "cache");
    assert_eq!(shell.json(0, "cache")["entries"], 0);
    assert_eq!(shell.json(0, "cache clear")["entries"], 0);
    assert!(!shell.path("cache").exists());
    shell.ok("run saxpy.nk unnamed.npz");
    let bytes = shell.read(&format!("cache/programs/{}", shell.list("cache/programs")[0])).len();
    shell.script("cd cache; touch mine programs/mine.code programs/nikola-scratch-busy; touch -t 200001010000 programs/nikola-scratch-old");
    let shown = shell.json(0, "cache show");
    assert_eq!((&shown["entries"], &shown["bytes"]), (&json!(1), &json!(bytes)));
    has(&shell.ok("cache clear"), "removed 1 program(s)");
    assert_eq!(shell.list("cache"), ["mine", "programs"]);
    assert_eq!(shell.list("cache/programs"), ["mine.code", "nikola-scratch-busy"]);
}

#[test]
fn every_command_has_examples_that_parse_and_errors_in_json() {
    let shell = Shell::new();
    let help = shell.ok("--help");
    let commands = commands(&help);
    assert!(commands.len() >= 7, "{help}");
    for command in commands {
        let help = shell.ok(&format!("{command} --help"));
        let examples = help.split_once("Examples:").unwrap_or_else(|| panic!("{help}")).1;
        has(examples, &format!("nikola {command}"));
        for example in examples.lines().filter_map(|line| line.trim().strip_prefix("nikola ")) {
            // Wherever its own words are right, it comes as far as these.
            let words = example.split(['#', '|', '>']).next().unwrap();
            let (_, out, errors) = outcome(shell.nikola(words).arg("--nonsense"));
            has(&(out + &errors), "'--nonsense'");
        }
        let refusal = shell.json(USAGE, &format!("{command} --nonsense"));
        assert_eq!((&refusal["status"], &refusal["version"]), (&json!("usage"), &json!(1)));
        has(refusal["error"]["message"].as_str().unwrap(), "--nonsense");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is() {
    let shell = Shell::new();
    for words in ["emit c saxpy.nk", "run saxpy.nk unnamed.npz --json", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(outcome(shell.nikola(words).stdout(writer)), (Some(0), "".into(), "".into()));
    }
    let said = shell
        .script("trap '' XFSZ; ulimit -f 0; nikola emit ir saxpy.nk 2>&1 >out || echo code $?");
    has(&said, "cannot write to standard output");
    has(&said, &format!("code {BAD_INPUT}"));
}

#[test]
#[ignore = "needs Python, for a terminal"]
fn progress_is_shown_only_on_a_terminal() {
    let shell = Shell::new();
    let slow = "(sleep 1.5; cat plain.npy) | \"$NIKOLA\" run identity.nk /dev/stdin -t interp 2>&1";
    shell.write("slow.sh", slow);
    has(
        &shell.script("python -c 'import pty; pty.spawn([\"sh\", \"slow.sh\"])' </dev/null"),
        "\rreading: ",
    );
    assert!(shell.script(slow).starts_with("result0"));
}
