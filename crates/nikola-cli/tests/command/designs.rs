//! From a model or IR text to Verilog, and through the tools that read it.

use crate::shell::{Shell, UNAVAILABLE, USAGE, has, is_soak};
use serde_json::Value;

#[test]
#[ignore = "needs Verilator"]
fn an_mlp_goes_from_onnx_to_verilog_and_gives_the_cpus_bits() {
    let shell = Shell::new();
    let mut cases = vec![("mlp", "--core"), ("mlp_matmul", "--core")];
    if is_soak() {
        cases.extend([
            ("mlp", "--core --lanes 2"),
            ("mlp", "--card --lanes 4"),
            ("mlp_matmul", "--max-length 300"),
        ]);
    }
    for (model, settings) in cases {
        shell.ok(&format!("emit verilog {model}.onnx {settings} -o design"));
        let lint = format!("verilator --lint-only -Wall --top-module {model} design/*.v");
        shell.script(&format!("{lint}; rm -r design"));
        let words = format!(
            "verify {model}.onnx mlp_x.npy -e mlp_y.npy --no-interp -t cpu,fpga {settings}"
        );
        let said = shell.ok(&words);
        has(&said, "fpga    has the bits of cpu, in 12 element(s)");
        has(&said, "fpga    agrees with what was expected");
    }
}

#[test]
fn a_card_is_chosen_where_no_core_will_do() {
    let shell = Shell::new();
    let emitted =
        shell.json(0, "emit verilog mlp.onnx mlp_x.npy --channels 2 --max-length 300 -o card");
    has(&emitted["notes"].to_string(), "has no testbench");
    let layout: Value = shell.text("card/layout.json").parse().unwrap();
    assert_eq!(
        (layout["top"].as_str(), layout["card"]["channels"].as_u64()),
        (Some("mlp"), Some(2))
    );
    assert!(!shell.read("card/mlp.channel0.bin").is_empty());
    assert_eq!(shell.json(0, "emit verilog mlp.onnx")["design"], "core");
    let emitted = shell.json(0, "emit verilog mlp.onnx --max-length 300");
    has(&emitted["notes"].to_string(), "not a core: a weight has 330 elements");

    shell.write(
        "share.nk",
        "nikola 1 fn(x: f32[]) { n = extent(x, 0)
        total = sweep i in n { yield x[i] } -> reduce(0) add
        y = sweep i in n { yield x[i] / total } -> store return y }",
    );
    let emitted = shell.json(0, "emit verilog share.nk");
    assert_eq!(emitted["design"], "kernel");
    has(&emitted["notes"].to_string(), "and not a core: share.nk:3");
    assert_eq!(shell.json(0, "emit verilog share.nk --max-length 64")["design"], "core");
    shell.fails(UNAVAILABLE, "emit verilog share.nk --core", "give it memory with `--card`");
    shell.fails(USAGE, "emit verilog share.nk --name module", "it is a keyword");
}

#[test]
#[ignore = "needs Icarus"]
fn inputs_give_a_testbench_that_passes() {
    let shell = Shell::new();
    shell.ok("emit verilog statistics.nk [1,2,3,4,5] --lanes 2 -o core");
    has(&shell.text("core/statistics.json"), "\"lanes\": 2");
    let script = "cd core; iverilog -s statistics_tb -o tb.vvp *.v testbench/*.v; vvp tb.vvp";
    has(&shell.script(script), "PASS");
}

#[test]
#[ignore = "needs Verilator"]
fn awkward_names_stay_text_in_verilog() {
    let shell = Shell::new();
    shell.script("cp awkward.onnx module.onnx");
    for (settings, folder) in [("--core", "core"), ("--channels 1", "card")] {
        shell.ok(&format!("emit verilog module.onnx {settings} -o {folder}"));
        has(&shell.text(&format!("{folder}/module_2.v")), "error oops");
        shell.script(&format!("verilator --lint-only -Wall --top-module module_2 {folder}/*.v"));
    }
    shell.script(
        "cc -std=c11 -trigraphs -Wall -Werror -Wno-unused -fsyntax-only -x c card/module_2.h",
    );
    for file in ["core/module_2.json", "card/layout.json"] {
        has(&shell.text(file).parse::<Value>().unwrap()["faults"].to_string(), "error oops");
    }
}
