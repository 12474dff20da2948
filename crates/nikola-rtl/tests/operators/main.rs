//! Every pipelined operator against the host's arithmetic, in Verilator and in Icarus.
//!
//! `NIKOLA_SOAK=1` gives each operator 10 million inputs, and tries integers of every width.

mod cases;
mod inputs;
mod rack;

use cases::Case;
use inputs::Random;
use rack::{OPERAND_BYTES, RESULT_BYTES, Rack, run};
use std::fmt::Write as _;
use std::fs;
use std::io::{BufReader, BufWriter, Read, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;

fn is_soak() -> bool {
    std::env::var_os("NIKOLA_SOAK").is_some_and(|value| value != "0")
}

/// The cases for the tests that take few inputs.
fn many_cases() -> Vec<Case> {
    let mut cases = cases::all();
    if is_soak() {
        cases.extend(cases::at_every_width());
    }
    cases
}

#[test]
#[ignore = "needs Verilator"]
fn each_operator_matches_the_host_under_stalls() {
    let inputs = if is_soak() { 10_000_000 } else { 200_000 };
    let cases = &cases::all();
    let rack = Rack::new(cases);
    let longest = cases.iter().map(Case::latency).max().unwrap();

    let mut model = rack.verilate().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut to_model = BufWriter::with_capacity(1 << 16, model.stdin.take().unwrap());
    let from_model = BufReader::with_capacity(1 << 16, model.stdout.take().unwrap());

    // The channel must hold more clocks than the buffers do, or both sides would wait.
    let (sender, clocks) = mpsc::sync_channel(4096);
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut random = Random::new(1);
            let mut steps = 0;
            while steps < inputs + longest {
                // The operands change during a stall too, and must be ignored.
                let enable = !random.one_in(8);
                let operands: Vec<_> = cases.iter().map(|case| case.draw(&mut random)).collect();
                let mut frame = Vec::with_capacity(1 + cases.len() * OPERAND_BYTES);
                frame.push(enable.into());
                for [a, b, c] in &operands {
                    frame.extend_from_slice(&a.to_le_bytes());
                    frame.extend_from_slice(&b.to_le_bytes());
                    frame.extend_from_slice(&c.to_le_bytes());
                }
                if to_model.write_all(&frame).is_err() || sender.send((enable, operands)).is_err() {
                    return;
                }
                steps += usize::from(enable);
            }
        });

        // Both are dropped by a failure, which stops the other thread.
        let (clocks, mut from_model) = (clocks, from_model);
        let mut history = vec![Vec::new(); longest];
        let mut frame = vec![0; cases.len() * RESULT_BYTES];
        let mut steps = 0;
        for (enable, operands) in clocks {
            from_model.read_exact(&mut frame).expect("the model answers every clock");
            if enable {
                history[steps % longest] = operands;
                steps += 1;
            }
            for (index, y) in frame.as_chunks().0.iter().enumerate() {
                if let Some(step) = steps.checked_sub(cases[index].latency()) {
                    cases[index].check(history[step % longest][index], u128::from_le_bytes(*y));
                }
            }
        }
        assert_eq!(steps, inputs + longest);
    });
    assert!(model.wait().unwrap().success());
}

/// The pipelines start unknown, and every other step feeds them unknown operands.
#[test]
#[ignore = "needs Icarus Verilog"]
fn known_operands_give_known_results_among_unknown_ones() {
    const STEPS: usize = 200;
    let cases = many_cases();
    let rack = Rack::new(&cases);

    let mut random = Random::new(2);
    let mut history = Vec::new();
    let mut stimulus = String::new();
    for _ in 0..STEPS / 2 {
        let operands: Vec<_> = cases.iter().map(|case| case.draw(&mut random)).collect();
        for [a, b, c] in operands.iter().rev() {
            write!(stimulus, "{c:016x}{b:016x}{a:016x}").unwrap();
        }
        writeln!(stimulus, "\n{}", "x".repeat(2 * OPERAND_BYTES * cases.len())).unwrap();
        history.push(operands);
    }
    fs::write(rack.path("stimulus.hex"), stimulus).unwrap();
    fs::write(rack.path("replay.v"), include_str!("replay.v")).unwrap();
    run(rack
        .command("iverilog")
        .args(["-g2005", "-y.", "-oreplay", "replay.v"])
        .args([format!("-Preplay.STEPS={STEPS}"), format!("-Preplay.SLOTS={}", cases.len())]));
    let output = run(rack.command("vvp").args(["-n", "replay"]));

    let lines: Vec<_> = output.lines().collect();
    assert_eq!(lines.len(), STEPS);
    for (index, case) in cases.iter().enumerate() {
        let digits = 2 * RESULT_BYTES;
        for (line, operands) in lines[case.latency() - 1..].iter().step_by(2).zip(&history) {
            let y = &line[(cases.len() - 1 - index) * digits..][..digits];
            let y = u128::from_str_radix(y, 16).unwrap_or_else(|_| panic!("{}: {y}", case.name));
            case.check(operands[index], y);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_operators_pass_the_linter() {
    run(Rack::new(&many_cases()).command("verilator").args(["--lint-only", "-Wall", "rack.v"]));
}

/// A design holds only the files that its modules name, so each must name all that it needs.
#[test]
fn each_module_names_the_modules_that_it_uses() {
    for module in rack::modules(&cases::all()) {
        let words = module.text.lines().filter_map(|line| line.split_whitespace().next());
        let mut instances: Vec<_> = words.filter(|word| word.starts_with("nk_")).collect();
        instances.sort_unstable();
        instances.dedup();
        let mut named: Vec<_> = module.uses.iter().map(|used| used.name).collect();
        named.sort_unstable();
        assert_eq!(instances, named, "{}", module.name);
    }
}
