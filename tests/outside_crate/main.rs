//! Crates outside the checkout depend on nikola, as users' would. Their sources are in `users/`.

mod project;
mod sources;

use project::{Project, succeeded};
use std::fs;
use std::process::Command;

const SHOP: &str = include_str!("users/shop.rs");

fn line_of(source: &str, text: &str) -> usize {
    1 + source.lines().position(|line| line.contains(text)).unwrap()
}

/// What `shop.rs` prints, as `source` has it.
fn shop_report(source: &str) -> String {
    let line = line_of(source, ".at(which)");
    ["cpu", "cuda"]
        .map(|target| format!("{target}: 13, and Index at src/main.rs:{line}\n"))
        .concat()
}

/// A project with `shop.rs`, whose module notes each time that it is traced.
fn shop(name: &str, dependencies: &str) -> (Project, String) {
    let project = Project::new(name, dependencies);
    let source = SHOP.replace("\"TRACES\"", &format!("{:?}", project.path("traces")));
    project.write("src/main.rs", &source);
    (project, source)
}

#[test]
#[ignore = "needs git and scripts/with-emulated-gpu, and builds nikola again"]
fn by_a_git_url_it_is_compiled_once_and_runs_with_no_tools() {
    let (project, source) = shop("by_git", &sources::git());
    let work = || ["traces", "compiles"].map(|log| fs::read(project.path(log)).unwrap().len());
    succeeded(&mut project.cargo("build"));
    assert_eq!(project.run_with_no_tools(), shop_report(&source));
    let first = work();

    let moved = source.replace("#[nikola::precompile", "\n\n\n#[nikola::precompile");
    project.write("src/main.rs", &moved);
    succeeded(&mut project.cargo("build"));
    assert_eq!(project.run_with_no_tools(), shop_report(&moved));

    succeeded(project.cargo("test").arg("--no-run"));
    succeeded(&mut project.cargo("check"));
    succeeded(project.cargo("clippy").args([
        "--all-targets",
        "--",
        "-Dwarnings",
        "-Dclippy::pedantic",
    ]));
    succeeded(project.cargo("doc").args(["--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"));
    succeeded(project.cargo("rustc").args(["--", "-Clto"]));
    assert_eq!(project.run_with_no_tools(), shop_report(&moved));
    assert_eq!(work(), first, "an unchanged module was built again");
    assert!(succeeded(&mut project.cargo("test")).contains("1 passed"));

    project.write("src/main.rs", &moved.replace(".sqrt()", ".sqrt() + 1.0"));
    succeeded(&mut project.cargo("build"));
    assert_eq!(project.run_with_no_tools(), shop_report(&moved).replace("13", "14"));
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu, and builds nikola again"]
fn from_its_packages_two_crates_build_it_at_once() {
    let (project, source) = shop("by_package", &sources::packages());
    project.write("src/bin/twin.rs", &source);
    succeeded(project.cargo("build").arg("--jobs=2"));
    assert_eq!(project.run_with_no_tools(), shop_report(&source));
}

#[test]
#[ignore = "needs git and scripts/with-emulated-gpu, and builds nikola again"]
fn a_build_script_uses_other_crates_and_files() {
    let nikola = sources::git();
    let for_build = nikola.replace("[dependencies]", "[build-dependencies]\nnum-traits = '0.2'");
    let project = Project::new("by_script", &(nikola + &for_build));
    let script = include_str!("users/build_script.rs");
    project.write("build.rs", script);
    project.write("src/main.rs", include_str!("users/built_by_script.rs"));
    let line = line_of(script, ".at(which)");
    for (weights, sum) in [("1 2 3", 14), ("1 2 4", 17)] {
        project.write("weights.txt", weights);
        succeeded(&mut project.cargo("build"));
        let wanted = format!(
            "{sum} {sum} [2.0]\nbuild.rs:{line}\nthis program was built as (f32[]) -> (f32[]), but its \
             types here are (f64[]) -> (f32[]); define them alike for the build and for the crate\n"
        );
        assert_eq!(project.run_with_no_tools(), wanted);
    }
}

#[test]
#[ignore = "needs git, and builds nikola again"]
fn cargo_install_by_a_git_url_gives_a_working_command() {
    let user = Project::new("installing", "");
    let mut install = user.cargo("install");
    install.args(["--locked", "--debug", "--git", &sources::git_url(), "nikola-cli", "--root"]);
    succeeded(install.arg(user.path("installed")));
    let mut nikola = Command::new(user.path("installed/bin/nikola"));
    nikola.current_dir(sources::checkout().join("crates/nikola-cli/tests/command/files"));
    nikola.args(["verify", "mlp.onnx", "mlp_x.npy", "--target=cpu", "--expect=mlp_y.npy"]);
    let said = succeeded(nikola.env("NIKOLA_CACHE_DIR", user.path("cache")));
    assert!(said.contains("cpu     has the bits of interp"), "{said}");
}

/// Each line of `source` that ends in `//~ text` must have an error with that text.
#[track_caller]
fn has_marked_errors(source: &str, said: &str) {
    let marks = (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("//~ ")?.1)));
    let marks: Vec<_> = marks.map(|(line, text)| (format!("src/main.rs:{line}:"), text)).collect();
    let errors: Vec<_> =
        said.lines().filter(|line| line.starts_with("src/") && line.contains(": error")).collect();
    for (place, text) in &marks {
        let is_there = errors.iter().any(|error| error.starts_with(place) && error.contains(text));
        assert!(is_there, "no {text:?} at {place}\n{said}");
    }
    for error in errors {
        assert!(marks.iter().any(|(place, _)| error.starts_with(place)), "it also says {error}");
    }
}

#[test]
#[ignore = "needs git and scripts/with-emulated-gpu, and builds nikola again"]
fn a_mistake_is_an_error_at_the_users_token() {
    let (project, source) =
        (Project::new("mistaken", &sources::git()), include_str!("users/mistakes.rs"));
    project.write("src/main.rs", source);
    has_marked_errors(
        source,
        &project::failed(project.cargo("build").env("NIKOLA_TRACE_SECONDS", "1")),
    );

    // A type error is told once: by rustc if the crate has it too, and otherwise by the macro.
    let source = include_str!("users/mistyped.rs");
    let place = format!("src/main.rs:{}:", line_of(source, "Gain.value()"));
    for (gain, wanted) in [("Gain", "mismatched types"), ("Gain.value()", "no method named")] {
        project.write("src/main.rs", &source.replace("Gain.value()", gain));
        let said = project::failed(&mut project.cargo("build"));
        let errors: Vec<_> = said.lines().filter(|line| line.contains(": error")).collect();
        assert!(
            matches!(errors[..], [it] if it.starts_with(&place) && it.contains(wanted)),
            "{said}"
        );
    }
}

#[test]
#[ignore = "needs git and scripts/with-emulated-gpu, and builds nikola again"]
fn a_missing_tool_or_another_platform_is_refused() {
    let project = Project::new("lacking", &sources::git());
    let source = "#[nikola::precompile(\ncpu, //~ cc\ncuda, //~ NVRTC\n)]\nmod kernels {\n\
                  pub fn same<B: nikola::Target>(x: nikola::Ix<B>) -> nikola::Ix<B> { x } }\nfn main() {}";
    project.write("src/main.rs", source);
    for (variable, mark, advice) in
        [("NIKOLA_CC", "//~ cc", "Install gcc"), ("NIKOLA_NVRTC", "//~ NVRTC", "pip install")]
    {
        succeeded(&mut project.cargo("build"));
        let said = project::failed(project.cargo("build").env(variable, project.path("missing")));
        has_marked_errors(
            &source
                .replace(mark, "MARK")
                .replace("//~", "")
                .replace("MARK", &format!("//~ {advice}")),
            &said,
        );
    }
    let said = project::failed(project.cargo("rustc").args(["--", "-Ctarget-feature=+crt-static"]));
    assert!(said.contains("src/main.rs:1:1: error: nikola cannot cross-compile"), "{said}");
}
