use nikola::prelude::*;

fn equal(x: Ix<Cpu>, y: Ix<Cpu>) -> bool {
    x == y
}

fn less(x: Ix<Cpu>) -> bool {
    x < 0
}

fn branch(x: Ix<Cpu>) -> Ix<Cpu> {
    if x.gt(0) { x } else { -x }
}

fn index(xs: Vector<Cpu, f32>) -> Exp<Cpu, f32> {
    xs[0]
}

fn main() {}
