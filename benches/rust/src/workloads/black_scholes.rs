//! The prices of European options.

use super::prelude::*;
pub use kernels::program;
use kernels::{DRIFT, INVERSE_ROOT_TAU, RATE, SCALE, SERIES, VOLATILITY};

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const RATE: f32 = 0.02;
    pub(super) const VOLATILITY: f32 = 0.3;
    pub(super) const DRIFT: f32 = RATE + VOLATILITY * VOLATILITY / 2.0;

    // Abramowitz and Stegun's formula 26.2.17. The series starts at its highest power.
    pub(super) const SCALE: f32 = 0.231_641_9;
    pub(super) const SERIES: [f32; 5] =
        [1.330_274_5, -1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53];
    pub(super) const INVERSE_ROOT_TAU: f32 = 0.398_942_3;

    fn normal_cdf<B: Target>(d: Exp<B, f32>) -> Exp<B, f32> {
        let k = 1.0 / d.abs().mul_add(SCALE, 1.0);
        let series =
            SERIES[1..].iter().fold(lit(SERIES[0]), |sum: Exp<B, f32>, &b| sum.mul_add(k, b));
        let tail = (-0.5 * d * d).exp() * INVERSE_ROOT_TAU * k * series;
        d.gt(0.0).select(1.0 - tail, tail)
    }

    /// The price of each option as a call, and as a put.
    pub fn program<B: Target>(
        spot: Vector<B, f32>,
        strike: Vector<B, f32>,
        years: Vector<B, f32>,
    ) -> (Vector<B, f32>, Vector<B, f32>) {
        let prices = zip((spot, strike, years)).map(|(spot, strike, years)| {
            let spread = years.sqrt() * VOLATILITY;
            let d1 = years.mul_add(DRIFT, (spot / strike).ln()) / spread;
            let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
            let discounted = strike * (years * -RATE).exp();
            (spot * n1 - discounted * n2, discounted * (1.0 - n2) - spot * (1.0 - n1))
        });
        prices.unzip()
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let [spot, strike, years] = [c"spot", c"strike", c"years"].map(|name| data.vector(name));
    let (call, put) = (data.output([spot.len()]), data.output([spot.len()]));
    staged(cpu, program, kernels::cpu::program, move |price| {
        price.call_into(spot, strike, years, (&mut *call, &mut *put)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let spot = device.upload(inputs.vector(c"spot"))?;
    let strike = device.upload(inputs.vector(c"strike"))?;
    let years = device.upload(inputs.vector(c"years"))?;
    let outputs = (device.zeros(spot.shape())?, device.zeros(spot.shape())?);
    Ok(keeping(device, program, outputs, move |price, (call, put)| {
        price.call_into(&spot, &strike, &years, (call, put)).map(drop)
    }))
}

fn plain_normal_cdf(d: f32) -> f32 {
    let k = 1.0 / (1.0 + SCALE * d.abs());
    let series = SERIES[1..].iter().fold(SERIES[0], |sum, b| sum * k + b);
    let tail = (-0.5 * d * d).exp() * INVERSE_ROOT_TAU * k * series;
    // A branch on the sign would often be mispredicted.
    0.5 + (0.5 - tail).copysign(d)
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let [spot, strike, years] = [c"spot", c"strike", c"years"].map(|name| data.vector::<f32>(name));
    let (call, put) = (data.output([spot.len()]), data.output([spot.len()]));
    plain(move || {
        let options = (spot, strike, years, &mut *call, &mut *put).into_par_iter();
        options.with_min_len(CHUNK).for_each(|(spot, strike, years, call, put)| {
            let spread = years.sqrt() * VOLATILITY;
            let d1 = ((spot / strike).ln() + DRIFT * years) / spread;
            let (n1, n2) = (plain_normal_cdf(d1), plain_normal_cdf(d1 - spread));
            let discounted = strike * (-RATE * years).exp();
            *call = spot * n1 - discounted * n2;
            *put = discounted * (1.0 - n2) - spot * (1.0 - n1);
        });
    })
}
