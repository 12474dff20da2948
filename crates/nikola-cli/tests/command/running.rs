//! `run`, `explain` and `profile`: how inputs are given, and where outputs go.

use crate::shell::{BAD_INPUT, PROGRAM_FAILED, Shell, UNAVAILABLE, USAGE, has};
use serde_json::json;

#[test]
fn inputs_go_by_position_by_name_or_from_an_archive() {
    let shell = Shell::new();
    for inputs in ["2 [1,1] [0,1]", "y=[0,1] 2 [1,1]", "-2 x=[-1,-1] [0,1.0]", "unnamed.npz"] {
        assert_eq!(shell.ok(&format!("run saxpy.nk {inputs}")), "result0: f32[2] = [2.0, 3.0]\n");
    }
    shell.ok("run saxpy.nk unnamed.npz -o z.npy --threads 2");
    shell.ok("run saxpy.nk unnamed.npz -o z.npz");
    assert_eq!(
        shell.ok("run saxpy.nk scalar.npy z.npy y=z.npz"),
        "result0: f32[2] = [7.0, 10.5]\n"
    );
    shell.script("mkdir inputs; cp z.npy inputs/x.npy; cp z.npy inputs/y.npy");
    assert_eq!(shell.ok("run saxpy.nk inputs 1"), "result0: f32[2] = [4.0, 6.0]\n");
}

#[test]
fn a_mistake_in_the_inputs_is_named() {
    let shell = Shell::new();
    for (code, inputs, why) in [
        (USAGE, "2", "not given: `x` (f32[?]); `y` (f32[?])"),
        (USAGE, "2 [1] [1] 4", "`4` is one input too many"),
        (USAGE, "b=2", "there is no input `b`; there are `a`, `x`, `y`"),
        (USAGE, "a=2 a=3", "`a` is given twice"),
        (USAGE, "unnamed.npz --lanes 4", "`--lanes` is for the target `fpga`"),
        (USAGE, "unnamed.npz -t fpga --channels 9", "from 1 to 8 channels"),
        (BAD_INPUT, "1e99 [1] [1]", "`1e99` is not a value of type f32"),
        (BAD_INPUT, "2 [[1],[2,3]] [1]", "differ in length"),
        (BAD_INPUT, "2 [1,2 [1]", "is not a list"),
        (BAD_INPUT, "2 3 [1]", "`x` (f32[?]) cannot be f32"),
        (BAD_INPUT, "2 none.npy", "none.npy: No such file"),
        (PROGRAM_FAILED, "2 [1,2] [1]", "saxpy.nk:5:39: index 1"),
    ] {
        shell.fails(code, &format!("run saxpy.nk {inputs}"), why);
    }
    shell.fails(BAD_INPUT, "run statistics.nk [2147483648]", "not a value of type i32");
    shell.with("NIKOLA_CC", "missing").fails(
        UNAVAILABLE,
        "run saxpy.nk unnamed.npz",
        "Install gcc",
    );
}

#[test]
fn text_may_come_from_windows_and_its_errors_have_a_place() {
    let shell = Shell::new();
    let text = shell.text("saxpy.nk");
    shell.write("windows.nk", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    has(&shell.ok("run windows.nk unnamed.npz -t interp"), "[2.0, 3.0]");
    shell.write("wrong.nk", text.replace("y[i]", "w[i]"));
    let error = &shell.json(BAD_INPUT, "explain wrong.nk")["error"];
    assert_eq!(
        [&error["file"], &error["line"], &error["column"]],
        [&json!("wrong.nk"), &json!(5), &json!(39)]
    );
    shell.write("latin.nk", b"nikola 1\n// caf\xe9");
    shell.fails(BAD_INPUT, "explain latin.nk", "latin.nk:2:7: this is not UTF-8");
}

#[test]
fn a_summary_has_the_extremes_and_counts_nans() {
    let shell = Shell::new();
    let words = "run saxpy.nk 0 [0,0,0,0,0,0,0,0,0] [1,2,3,4,nan,6,7,8,-inf] -t interp";
    has(&shell.ok(words), "8.0, …]\n  min -inf, max 8.0, mean -inf\n  1 NaN(s)");
    let output = &shell.json(0, words)["outputs"][0];
    assert_eq!(output["first"], json!([1.0, 2.0, 3.0, 4.0, "NaN", 6.0, 7.0, 8.0]));
    assert_eq!((&output["min"], &output["shape"]), (&json!("-inf"), &json!([9])));
}

#[test]
fn an_output_never_replaces_an_input_by_accident() {
    let shell = Shell::new();
    shell.script("ln -s fortran.npy link.npy; ln fortran.npy twin.npy; mkdir d; cp fortran.npy d/result0.npy");
    let before = shell.read("fortran.npy");
    for output in ["fortran.npy", "./d/../fortran.npy", "link.npy", "twin.npy", "result0=twin.npy"]
    {
        shell.fails(USAGE, &format!("run identity.nk fortran.npy -o {output}"), "is an input");
    }
    shell.fails(USAGE, "run identity.nk d/result0.npy -o d", "is an input");
    shell.fails(USAGE, "emit ir saxpy.nk -o .", "is an input");
    assert_eq!(shell.read("fortran.npy"), before);
    shell.ok("run identity.nk fortran.npy -t interp -o link.npy --overwrite-inputs");
    assert_eq!(shell.read("fortran.npy"), shell.read("plain.npy"));
}

#[test]
fn a_command_that_fails_leaves_the_old_outputs() {
    let shell = Shell::new();
    shell.write("old.npy", "old");
    let before = shell.list(".");
    shell.fails(PROGRAM_FAILED, "run saxpy.nk 2 [1,2] [1] -o old.npy", "index 1");
    let both = "run statistics.nk [1] -t interp -o result0=old.npy -o result1=";
    shell.fails(BAD_INPUT, &format!("{both}plain.npy/x.npy"), "is not a folder");
    shell.fails(USAGE, &format!("{both}./old.npy"), "two outputs go to");
    shell.fails(USAGE, "run statistics.nk [1] -o old.npy", "choose among `result0`, `result1`");
    shell.fails(USAGE, "run statistics.nk [1] -o total=old.npy", "there is no output `total`");
    // No file may grow, so this is as if the disk were full.
    let full = "trap '' XFSZ; ulimit -f 0; nikola run identity.nk plain.npy -t interp -o old.npy";
    has(&shell.script(&format!("{full} 2>&1 || echo code $?")), "code 3");
    assert_eq!((shell.list("."), shell.text("old.npy")), (before, "old".into()));
}

#[test]
fn a_models_names_stay_in_the_chosen_folder() {
    let shell = Shell::new();
    shell.script("mkdir -p deep/er/out; ln -s ../../../plain.npy deep/er/out/module.npy");
    let (before, plain) = (shell.list("."), shell.read("plain.npy"));
    let inputs = "[1,-2] ".repeat(10);
    shell.ok(&format!("run awkward.onnx {inputs} -t interp -o deep/er/out -o deep/all.npz"));
    let files = ["Module_2.npy", "_.._escaped.npy", "_etc_escaped.npy", "module.npy"];
    assert_eq!(shell.list("deep/er/out"), files);
    assert_eq!((shell.list("."), shell.read("plain.npy")), (before, plain));
    assert_eq!(shell.list("deep"), ["all.npz", "er"]);
    // They are found again under those names.
    for saved in ["deep/er/out", "deep/all.npz"] {
        let said = shell.ok(&format!("verify awkward.onnx {inputs} -t interp -e {saved}"));
        has(&said, "agrees with what was expected, in 8 element(s)");
    }
}

#[test]
fn an_input_that_decides_a_rank_is_fixed() {
    let shell = Shell::new();
    let run = |axes: &str| shell.ok(&format!("run axes.onnx [[1,2,3],[4,5,6]] {axes} -t interp"));
    assert_eq!(run("[0]"), "total: f32[3] = [5.0, 7.0, 9.0]\n");
    assert_eq!(run("--fix axes=[-1]"), "total: f32[2] = [6.0, 15.0]\n");
    shell.fails(USAGE, "explain axes.onnx", "add `--fix axes=…`");
    shell.fails(USAGE, "explain axes.onnx --fix axis=[1]", "there is no input `axis`");
    let inputs = &shell.json(0, "explain axes.onnx --fix axes=[1]")["inputs"];
    assert_eq!(inputs, &json!([{ "name": "x", "type": "f32", "shape": ["rows", "columns"] }]));
    has(&shell.ok("emit ir axes.onnx --fix axes=[1]"), "fn(x: f32[][])");
}

#[test]
fn explain_needs_no_tool() {
    let shell = Shell::without_devices().with("NIKOLA_CC", "missing");
    has(&shell.ok("explain statistics.nk"), "fused from statistics.nk line 6, 7, 8");
    has(&shell.ok("explain statistics.nk -t cuda --arch 90 --math fast"), "CUDA: sm_90, Fast math");
    has(&shell.ok("explain statistics.nk -t fpga --lanes 4"), "FPGA: 4 lane(s)");
    let clocks = |length| {
        let words =
            format!("explain statistics.nk [{}1] -t fpga --channels 2", "1,".repeat(length));
        shell.json(0, &words)["clocks"].as_u64().unwrap()
    };
    assert!(clocks(1000) >= clocks(0) + 900);
}

#[test]
fn profile_gives_each_kernels_line() {
    let shell = Shell::new();
    let profile = shell.json(0, "profile saxpy.nk --shape x=1000 --shape y=1000 --runs 3");
    assert_eq!((&profile["runs"], &profile["made_up"]), (&json!(3), &json!(["a", "x", "y"])));
    let [kernel] = &profile["kernels"].as_array().unwrap()[..] else { panic!("{profile}") };
    assert_eq!((&kernel["file"], &kernel["line"]), (&json!("saxpy.nk"), &json!(5)));
    has(&shell.ok("profile mlp.onnx --dim batch=2 -t interp"), "Relu node \"relu\"");
}
