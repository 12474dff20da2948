use nikola::prelude::*;

fn total(xs: Vector<Cpu, f32>) -> Exp<Cpu, f32> {
    let mut total: Exp<Cpu, f32> = lit(0.0);
    xs.map(|x| {
        total += x;
        x
    });
    total
}

fn main() {}
