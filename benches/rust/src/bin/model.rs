//! nikola's side of `benches/onnx_models.py`. It compiles the case in the folder that it is given,
//! and prints the seconds that took. Then for each line that names one of the case's calls and some
//! seconds, it checks that call, repeats it for so long, and prints its error and each time in ms.

use nikola::Cpu;
use nikola::onnx::Model;
use nikola_bench::cases::Case;
use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn Error>> {
    let case = Case::read(Path::new(&std::env::args_os().nth(1).ok_or("name a case's folder")?));
    let start = Instant::now();
    let model = Cpu::new()?.compile_model(&Model::open(&case.model)?)?;
    println!("{}", start.elapsed().as_secs_f64());
    for line in std::io::stdin().lines() {
        let line = line?;
        let (number, seconds) =
            line.split_once(' ').ok_or("give a call and the seconds of a burst")?;
        let (call, burst) =
            (&case.calls[number.parse::<usize>()?], Duration::from_secs_f64(seconds.parse()?));
        let inputs = call.named();
        let mut figures = vec![case.compare(&model.call(&inputs)?, &call.outputs)?];
        let began = Instant::now();
        while began.elapsed() < burst {
            let start = Instant::now();
            model.call(&inputs)?;
            figures.push(start.elapsed().as_secs_f64() * 1e3);
        }
        println!("{figures:?}");
    }
    Ok(())
}
