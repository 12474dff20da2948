//! Runs the `.nk` files in `files/`. A line of `// ---` parts one test from the next, and lines are
//! counted from there. Each test is a program, and then directives:
//!
//! - `// run: arguments -> results` runs it on the interpreter and the CPU. In place of results may
//!   stand the start of an error, as `error line:column: message`.
//! - `// after: passes…` prints it after these passes; `pipeline` and `fast-pipeline` are all of
//!   them. Outside `Math::Fast`, what they leave must still do as each `run` says.
//! - `// refused:` prints the error that parsing gives.
//!
//! What is printed follows on lines that start `//|`. `NIKOLA_REFRESH=1` rewrites those lines. It
//! never rewrites a `run`, or a saved `version_` file.

use crate::common::engine::{Engine, THREADS};
use crate::notation::{read_list, write_list};
use nikola::{Error, Math};
use nikola_core::backend::Options;
use nikola_core::ir::Function;
use nikola_core::passes::{self, Pass};
use nikola_core::text;
use std::fs;
use std::path::PathBuf;

const DIVIDER: &str = "// ---\n";
const PRINTED: &str = "//|";

/// The path and the text of each file.
pub fn files() -> Vec<(PathBuf, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ir/files");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The text of every test in every file.
pub fn sections() -> Vec<String> {
    files().iter().flat_map(|(_, text)| text.split(DIVIDER).map(String::from)).collect()
}

fn describe(error: &Error) -> String {
    error.to_string().strip_prefix("test.nk:").expect("it is placed in the text").to_owned()
}

fn after(mut function: Function, names: &str) -> Function {
    for name in names.split_whitespace() {
        let math = if name == "fast-pipeline" { Math::Fast } else { Math::Exact };
        match Pass::named(name) {
            Some(pass) => _ = pass.apply(&mut function).unwrap(),
            None if name.ends_with("pipeline") => {
                function =
                    passes::optimise(function, &Options { math, ..Options::default() }).unwrap();
            }
            None => panic!("there is no pass {name:?}"),
        }
    }
    function
}

fn check_runs(section: &str, function: &Function, engine: &Engine, faults: &mut Vec<String>) {
    let mut runs = section.lines().filter_map(|line| line.strip_prefix("// run:")).peekable();
    if runs.peek().is_none() {
        return;
    }
    let loaded = engine.build(function).unwrap().load(&THREADS[0]).unwrap();
    for run in runs {
        let (arguments, wanted) = run.split_once(" -> ").expect("a run has an arrow");
        let inputs = read_list(arguments, &function.types(&function.body().params));
        let found = match loaded.run(&inputs) {
            Ok(results) => write_list(&results),
            Err(error) => format!("error {}", describe(&error)),
        };
        if found != wanted && !(wanted.starts_with("error ") && found.starts_with(wanted)) {
            faults.push(format!("on {},{run}\n  gives {found}", engine.name));
        }
    }
}

/// Gives the section with its printed lines as they should be.
fn check_section(section: &str, faults: &mut Vec<String>) -> String {
    // Otherwise an error at the end of the text would move with what is printed of it.
    let parsed = text::parse(section.split(PRINTED).next().unwrap(), "test.nk");
    let function = || parsed.clone().unwrap_or_else(|error| panic!("{error}\n{section}"));
    let (mut fresh, mut directives) = (String::new(), 0);
    for line in section.lines().filter(|line| !line.starts_with(PRINTED)) {
        fresh += &format!("{line}\n");
        let printed = match line.split_once(':') {
            Some(("// refused", _)) => parsed.as_ref().map_or_else(describe, |_| "nothing".into()),
            Some(("// run", _)) => String::new(),
            Some(("// after", names)) => {
                let changed = after(function(), names);
                if !names.contains("fast") && !names.contains("contract") {
                    let engine =
                        Engine { name: line.into(), ..Engine::interpreter().unoptimised() };
                    check_runs(section, &changed, &engine, faults);
                }
                text::print_without_sites(&changed).split_once("\n\n").unwrap().1.to_owned()
            }
            _ => continue,
        };
        directives += 1;
        fresh.extend(printed.lines().map(|line| format!("{PRINTED} {line}\n")));
    }
    assert!(directives > 0, "this test checks nothing:\n{section}");
    if section.contains("// run:") {
        for engine in [Engine::interpreter().unoptimised(), Engine::interpreter(), Engine::cpu()] {
            check_runs(section, &function(), &engine, faults);
        }
    }
    fresh
}

#[test]
fn each_file_does_as_it_says() {
    let mut report = String::new();
    for (path, text) in files() {
        let is_saved = path.file_name().unwrap().to_string_lossy().starts_with("version_");
        let refresh = std::env::var_os("NIKOLA_REFRESH").is_some() && !is_saved;
        let (mut faults, mut fresh) = (Vec::new(), Vec::new());
        for section in text.split(DIVIDER) {
            let checked = check_section(section, &mut faults);
            if checked != section && !refresh {
                faults.push(format!("NIKOLA_REFRESH=1 would change\n{section}to\n{checked}"));
            }
            fresh.push(checked);
        }
        if refresh {
            fs::write(&path, fresh.join(DIVIDER)).unwrap();
        }
        report.extend(faults.iter().map(|fault| format!("\n{}: {fault}", path.display())));
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn each_pass_has_a_test_of_its_own() {
    let text = sections().concat();
    let directives = || text.lines().filter_map(|line| line.strip_prefix("// after:"));
    for pass in passes::ALL {
        let is_first = |names: &str| names.split_whitespace().next() == Some(pass.name);
        // What `expand` prints is the math library, which would only be copied here.
        assert!(
            directives().any(is_first) || pass.name == "expand",
            "nothing tests `{}`",
            pass.name
        );
    }
}
