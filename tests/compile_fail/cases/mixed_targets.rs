use nikola::prelude::*;

fn operator(x: Exp<Cpu, f32>, y: Exp<Cuda, f32>) -> Exp<Cpu, f32> {
    x + y
}

fn method(x: Exp<Cpu, f32>, y: Exp<Cuda, f32>) -> Exp<Cpu, f32> {
    x.min(y)
}

fn device(cpu: Device<Cpu>) {
    let _ = cpu.compile(|x: Exp<Cuda, f32>| x);
}

fn buffer(program: Compiled<Cpu, fn(Array<f32, 1>) -> f32>, xs: nikola::Buffer<Cuda, f32, 1>) {
    let _ = program.call(&xs);
}

fn main() {}
