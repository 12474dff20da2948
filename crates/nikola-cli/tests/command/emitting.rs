//! `emit`, but for Verilog: what it writes is read back, built and run.

use crate::shell::{Shell, UNAVAILABLE, USAGE, has};
use serde_json::Value;

fn passes(shell: &Shell, words: &str) -> Vec<String> {
    shell.ok(&format!("emit ir {words} --passes")).lines().map(String::from).collect()
}

#[test]
fn ir_after_each_pass_runs_and_gives_the_same() {
    let shell = Shell::new();
    let wanted = "result0: i32[3] = [1, 4, 9]\nresult1: i32 = 14\n";
    for target in ["cpu", "cuda", "fpga", "fpga --card", "interp"] {
        for pass in passes(&shell, &format!("statistics.nk -t {target}")) {
            shell.ok(&format!("emit ir statistics.nk -t {target} --after {pass} -o after.nk"));
            assert_eq!(shell.ok("run after.nk xs=[1,2,3] -t interp"), wanted, "{target} {pass}");
        }
    }
}

#[test]
fn the_passes_are_those_of_the_target() {
    let shell = Shell::new();
    let sweeps =
        |words: &str| shell.ok(&format!("emit ir statistics.nk {words}")).matches("sweep").count();
    assert_eq!(
        [sweeps(""), sweeps("--after dce"), sweeps("--after fuse"), sweeps("--after last")],
        [3, 3, 2, 1]
    );
    for (target, own) in
        [("cpu", "flatten"), ("cuda", "split"), ("fpga", "stage"), ("fpga --card", "passes")]
    {
        let all = passes(&shell, &format!("statistics.nk -t {target}"));
        let particular = ["flatten", "split", "stage", "passes"];
        assert_eq!(
            all.iter().filter(|pass| particular.contains(&&***pass)).collect::<Vec<_>>(),
            [own]
        );
    }
    shell.fails(USAGE, "emit ir statistics.nk --after stage", "cpu runs no pass `stage`");
    shell.fails(USAGE, "emit c statistics.nk --after fuse", "are for ir and dot");
}

#[test]
fn a_files_name_does_not_become_a_folder() {
    let shell = Shell::new();
    for output in ["graph.txt", "-", "/dev/stdout"] {
        shell.fails(USAGE, &format!("emit dot saxpy.nk -o {output}"), "ends in `.dot`");
    }
    shell.fails(USAGE, "emit verilog saxpy.nk -o saxpy.v", "is a folder");
    assert_eq!(shell.ok("emit dot saxpy.nk -o v1.0/"), "v1.0/saxpy.dot\n");
}

#[test]
fn weights_lie_beside_the_ir_and_not_in_it() {
    let shell = Shell::new();
    shell.ok("run mlp.onnx mlp_x.npy -t interp -o y.npy");
    for after in ["", "--after last"] {
        assert_eq!(
            shell.ok(&format!("emit ir mlp.onnx {after} -o ir")),
            "ir/mlp.nk\nir/mlp.weights.npz\n`y` is `result0` there\n"
        );
        has(&shell.text("ir/mlp.nk"), "fn(x: f32[][], weight0: f32[])");
        assert!(shell.text("ir/mlp.nk").lines().all(|line| line.matches(',').count() < 100));
        shell.ok("run ir/mlp.nk mlp_x.npy ir/mlp.weights.npz -t interp -o again.npy");
        assert_eq!(shell.read("again.npy"), shell.read("y.npy"));
    }
}

/// Writes the elements of `y` for the `x` in `mlp_x.npy`.
const CALLER: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include "mlp.weights.h"

static void *load(const char *name, size_t bytes) {
  void *memory = malloc(bytes);
  FILE *file = fopen(name, "rb");
  if (!file || fread(memory, 1, bytes, file) != bytes) exit(2);
  return memory;
}

int main(void) {
  const void *weights = load("c/mlp.weights.npz", mlp_WEIGHTS_BYTES);
  const float *x = (float *)load("mlp_x.npy", 128 + 3 * 66 * sizeof(float)) + 32;
  nikola_f32_array y = {0};
  if (mlp(NULL, x, 3, 66, mlp_WEIGHTS(weights), &y) != NIKOLA_OK) return 1;
  return fwrite(y.data, sizeof(float), 12, stdout) != 12;
}
"#;

#[test]
fn a_c_caller_loads_the_weights_and_gets_the_same_bits() {
    let shell = Shell::new();
    shell.ok("run mlp.onnx mlp_x.npy -t interp -o y.npy");
    shell.ok("emit c mlp.onnx --vector-bytes 16 -o c");
    assert_eq!(shell.list("c"), ["mlp.c", "mlp.h", "mlp.weights.h", "mlp.weights.npz"]);
    shell.write("caller.c", CALLER);
    shell.script("cc -Wall -Wextra -Werror -Ic caller.c c/mlp.c -lm -o caller && ./caller >y.bin");
    assert_eq!(shell.read("y.bin"), shell.read("y.npy")[128..]);
    shell.ok("emit cuda mlp.onnx -o cuda");
    assert_eq!(shell.read("cuda/mlp.weights.npz"), shell.read("c/mlp.weights.npz"));
    has(&shell.text("cuda/mlp.h"), "const float *weight0, int64_t weight0_length");
}

#[test]
fn awkward_names_stay_text_in_c_and_in_ir() {
    let shell = Shell::new();
    shell.script("cp awkward.onnx 'exp.onnx'; cp awkward.onnx '2 *\"??.onnx'");
    let emitted = shell.json(0, "emit c exp.onnx --vector-bytes 16 -o c");
    let names = emitted["names"].as_array().unwrap().iter().map(|name| &name["in_code"]);
    let names: Vec<_> = names.filter_map(Value::as_str).skip(1).collect();
    let wanted = "int_2 a_b_2 a_b_3 a_b_length context_2 v1 the_NULL_1 x0 x escaped etc_escaped module Module";
    assert_eq!((names.join(" "), emitted["name"].as_str()), (wanted.into(), Some("exp_2")));
    let strict = "-std=c11 -trigraphs -Wall -Wextra -Werror -fsyntax-only";
    shell.script(&format!(
        "cc {strict} c/exp_2.c; nikola emit c 2*.onnx --vector-bytes 16 | cc {strict} -x c -"
    ));
    shell.fails(USAGE, "emit c exp.onnx --name ../up -o c", "cannot be called");

    shell.ok("emit ir awkward.onnx -o awkward.nk");
    let said = shell.ok(&format!("run awkward.nk v1_2=[1] {} -t interp", "[2] ".repeat(9)));
    has(&said, "result0: f32[1] = [19.0]");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_shows_names_as_they_are() {
    let shell = Shell::new();
    let drawn = shell.script("nikola emit dot awkward.onnx | dot -Tsvg");
    has(
        &drawn,
        r">*/ &quot;x&quot; \ ??/\n#error oops\n`endif // verilator lint_on &amp; &lt;b&gt;\</text>",
    );
    let edges = shell
        .script("nikola emit dot statistics.nk | dot -Tplain | awk '/^edge/ { print $2, $3 }'");
    assert_eq!(edges, "n0 n1\nn1 n2\nn1 n4\nn2 n3\nn3 n5\n");
}

#[test]
#[ignore = "needs clang, and NVRTC from scripts/with-emulated-gpu"]
fn other_tools_make_assembly_llvm_and_ptx() {
    let shell = Shell::new();
    shell.ok("emit riscv saxpy.nk --vector-bytes 16 --clang-flag -DNIKOLA_NO_MALLOC -o out");
    shell.ok("emit llvm saxpy.nk --vector-bytes 16 --name scale -o out/any.ll");
    assert_eq!(shell.list("out"), ["any.ll", "saxpy.h", "saxpy.s", "scale.h"]);
    has(&shell.text("out/saxpy.s"), "fmul.s");
    assert!(!shell.text("out/saxpy.s").contains("malloc"));
    has(&shell.text("out/any.ll"), "@scale(");
    shell.script("clang --target=riscv64-linux-gnu -c out/saxpy.s; clang -c out/any.ll");
    has(&shell.ok("emit ptx saxpy.nk --arch 80"), ".target sm_80");
}

#[test]
fn a_missing_tool_says_how_to_get_it() {
    let shell = Shell::without_devices().with("NIKOLA_CLANG", "missing");
    shell.fails(UNAVAILABLE, "emit riscv saxpy.nk -o out", "apt install clang");
    shell.fails(UNAVAILABLE, "emit ptx saxpy.nk -o out", "pip install");
    assert!(!shell.path("out").exists());
}
