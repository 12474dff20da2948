use nikola::prelude::*;

fn floats(x: Exp<Cpu, f32>, y: Exp<Cpu, f64>) {
    let _ = x * y;
}

fn ranks(xs: Vector<Cpu, f32>, m: Matrix<Cpu, f32>) {
    let _ = xs + m;
}

fn literal(x: Exp<Cpu, f32>) {
    let _ = x + 1i32;
}

fn root_of_an_integer(n: Ix<Cpu>) {
    let _ = n.sqrt();
}

fn arms(c: Exp<Cpu, bool>, x: Exp<Cpu, f32>, n: Ix<Cpu>) {
    let _ = cond(c, || x, || n);
}

fn index(m: Matrix<Cpu, f32>, x: Exp<Cpu, f32>) {
    let _ = m.at((x, 0));
}

fn arrays_of_arrays(xs: Vector<Cpu, f32>) {
    let _ = xs.map(|x| xs * x);
}

fn main() {}
