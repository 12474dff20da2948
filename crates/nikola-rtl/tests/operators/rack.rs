//! One module that holds all the operators side by side, so that one build serves them all.

use crate::cases::Case;
use nikola_rtl::module::Module;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// An operator's slot in the port `operands`: `a`, `b` and `c`, in 64 bits each.
pub const OPERAND_BYTES: usize = 24;
/// Its slot in the port `results`.
pub const RESULT_BYTES: usize = 16;

/// A folder with `rack.v` and the modules that it uses.
pub struct Rack(TempDir);

impl Rack {
    pub fn new(cases: &[Case]) -> Self {
        let rack = Self(TempDir::new().unwrap());
        for module in modules(cases) {
            fs::write(rack.path(&format!("{}.v", module.name)), module.text).unwrap();
        }
        fs::write(rack.path("rack.v"), verilog(cases)).unwrap();
        rack
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0);
        command
    }

    /// Builds the rack with `driver.cpp`, and gives the command that runs it.
    pub fn verilate(&self) -> Command {
        fs::write(self.path("driver.cpp"), include_str!("driver.cpp")).unwrap();
        run(self
            .command("verilator")
            .args(["--cc", "--exe", "--build", "-j", "2", "--output-split", "0"])
            .args(["-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0", "rack.v", "driver.cpp"]));
        Command::new(self.path("obj_dir/Vrack"))
    }
}

/// Gives what a command printed, which must succeed.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The operators' modules and all that they use, once each.
pub fn modules(cases: &[Case]) -> Vec<&'static Module> {
    let mut pending: Vec<_> = cases.iter().map(|case| case.operator.module).collect();
    let mut found = Vec::new();
    while let Some(module) = pending.pop() {
        if !found.contains(&module) {
            found.push(module);
            pending.extend(module.uses);
        }
    }
    found
}

fn verilog(cases: &[Case]) -> String {
    let slots: String = cases.iter().enumerate().map(|(index, case)| slot(index, case)).collect();
    format!(
        "module rack (
    input wire clk,
    input wire enable,
    input wire [{}:0] operands,
    output reg [{}:0] results
);
    wire unused_operands = &{{1'b0, operands}};
{slots}endmodule
",
        8 * OPERAND_BYTES * cases.len() - 1,
        8 * RESULT_BYTES * cases.len() - 1,
    )
}

fn slot(index: usize, case: &Case) -> String {
    let parameters: Vec<_> =
        case.operator.parameters.iter().map(|(name, value)| format!(".{name}({value})")).collect();
    let operands: String = (["a", "b", "c"].iter().zip(&case.operand_bits).enumerate())
        .map(|(k, (port, bits))| {
            format!(".{port}(operands[{}+:{bits}]), ", 8 * OPERAND_BYTES * index + 64 * k)
        })
        .collect();
    format!(
        "    wire [{top}:0] y{index};
    {module} #({parameters}) slot{index} (.clk(clk), .enable(enable), {operands}.y(y{index}));
    always @* results[{at}+:{width}] = {{{{{padding}{{1'b0}}}}, y{index}}};
",
        top = case.result_bits - 1,
        module = case.operator.module.name,
        parameters = parameters.join(", "),
        at = 8 * RESULT_BYTES * index,
        width = 8 * RESULT_BYTES,
        padding = 8 * RESULT_BYTES as u32 - case.result_bits,
    )
}
