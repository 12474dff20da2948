#[nikola::precompile(cpu)]
mod kernels {
    use nikola::cpu::Ix;

    pub struct Gain;

    pub fn scale(x: Ix) -> Ix {
        let gain: i64 = Gain.value();
        x * gain
    }
}

impl kernels::Gain {
    fn value(self) -> i64 {
        3
    }
}

fn main() {}
