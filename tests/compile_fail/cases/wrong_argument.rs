use nikola::prelude::*;

type Scale = Compiled<Cpu, fn(f32, Array<f32, 1>) -> Array<f32, 1>>;

fn element_type(scale: Scale, xs: &[f64]) {
    let _ = scale.call(2.0, xs);
}

fn by_value(scale: Scale, xs: Vec<f32>) {
    let _ = scale.call(2.0, xs);
}

fn shared_output(scale: Scale, xs: &[f32], out: Vec<f32>) {
    let _ = scale.call_into(2.0, xs, &out);
}

fn host_parameter(cpu: Device<Cpu>) {
    let _ = cpu.compile(|x: Exp<Cpu, f32>, k: f32| x * k);
}

fn main() {}
