//! The prices of American puts, on a binomial lattice.

use super::prelude::*;
pub use kernels::program;
use kernels::{RATE, STEPS, VOLATILITY};

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const STEPS: i64 = 512;
    pub(super) const RATE: f32 = 0.02;
    pub(super) const VOLATILITY: f32 = 0.3;

    /// The price of each option.
    pub fn program<B: Target>(
        spot: Vector<B, f32>,
        strike: Vector<B, f32>,
        years: Vector<B, f32>,
    ) -> Vector<B, f32> {
        zip((spot, strike, years)).map(|(spot, strike, years)| {
            let dt = years / STEPS as f32;
            let (jump, growth) = (dt.sqrt() * VOLATILITY, (dt * RATE).exp());
            let chance = (growth - (-jump).exp()) / (jump.exp() - (-jump).exp());
            let (up, down) = (chance / growth, (1.0 - chance) / growth);
            // Even and odd price levels have a row each, so that a time step reads a contiguous run.
            let exercise = generate((2, STEPS + 1), |(parity, k)| {
                strike - spot * (jump * (2 * k + parity - STEPS).cast::<f32>()).exp()
            });
            let today = for_loop(STEPS, exercise.row(0).max(0.0), |step, later| {
                let back = step + 1;
                generate(later.len() - 1, |j| {
                    let (hold, now) = (
                        up.mul_add(later.at(j + 1), down * later.at(j)),
                        exercise.at((back & 1, (back >> 1) + j)),
                    );
                    hold.gt(now).select(hold, now)
                })
            });
            today.at(0)
        })
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let [spot, strike, years] = [c"spot", c"strike", c"years"].map(|name| data.vector(name));
    let price = data.output([spot.len()]);
    staged(cpu, program, kernels::cpu::program, move |puts| {
        puts.call_into(spot, strike, years, &mut *price).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let spot = device.upload(inputs.vector(c"spot"))?;
    let strike = device.upload(inputs.vector(c"strike"))?;
    let years = device.upload(inputs.vector(c"years"))?;
    let price = device.zeros(spot.shape())?;
    Ok(keeping(device, program, price, move |puts, price| {
        puts.call_into(&spot, &strike, &years, price).map(drop)
    }))
}

fn plain_put(spot: f32, strike: f32, years: f32) -> f32 {
    const N: usize = STEPS as usize;
    let dt = years / N as f32;
    let (jump, growth) = (dt.sqrt() * VOLATILITY, (dt * RATE).exp());
    let chance = (growth - (-jump).exp()) / (jump.exp() - (-jump).exp());
    let (up, down) = (chance / growth, (1.0 - chance) / growth);
    let level = |level: usize| strike - spot * (jump * (level as f32 - N as f32)).exp();
    let exercise: [[f32; N + 1]; 2] =
        [0, 1].map(|parity| std::array::from_fn(|k| level(2 * k + parity)));
    let (mut later, mut earlier) = (&mut exercise[0].map(|now| now.max(0.0)), &mut [0.0; N + 1]);
    for back in 1..=N {
        let nodes = earlier[..=N - back].iter_mut().zip(later.iter().zip(&later[1..]));
        for ((value, (low, high)), &now) in nodes.zip(&exercise[back % 2][back / 2..]) {
            let hold = up * high + down * low;
            *value = if hold > now { hold } else { now };
        }
        std::mem::swap(&mut later, &mut earlier);
    }
    later[0]
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let [spot, strike, years] = [c"spot", c"strike", c"years"].map(|name| data.vector::<f32>(name));
    let price = data.output([spot.len()]);
    plain(move || {
        let options = (&mut *price, spot, strike, years).into_par_iter();
        options.for_each(|(price, &spot, &strike, &years)| *price = plain_put(spot, strike, years));
    })
}
