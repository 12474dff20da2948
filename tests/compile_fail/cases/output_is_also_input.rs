use nikola::prelude::*;

fn in_place(double: Compiled<Cpu, fn(Array<f32, 1>) -> Array<f32, 1>>, mut xs: Vec<f32>) {
    let _ = double.call_into(&xs, &mut xs);
}

fn main() {}
