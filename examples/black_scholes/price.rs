//! The Black-Scholes formula, in nikola and in plain Rust.

use nikola::prelude::*;
use std::f32::consts::FRAC_1_SQRT_2;

/// A European option, with the market that it is priced in.
#[derive(Clone, Copy, Elem)]
pub struct Contract {
    pub spot: f32,
    pub strike: f32,
    /// The risk-free rate for a year, compounded continuously.
    pub rate: f32,
    pub volatility: f32,
    pub years: f32,
    pub is_call: bool,
}

fn normal_cdf<B: Target>(x: Exp<B, f32>) -> Exp<B, f32> {
    0.5 + 0.5 * (x * FRAC_1_SQRT_2).erf()
}

/// The price of each option.
pub fn prices<B: Target>(book: Vector<B, Contract>) -> Vector<B, f32> {
    book.map(|ContractExp { spot, strike, rate, volatility, years, is_call }| {
        let spread = volatility * years.sqrt();
        let d1 = ((spot / strike).ln() + rate * years) / spread + 0.5 * spread;
        let discounted = strike * (-rate * years).exp();
        // A put is a call with every sign turned round.
        let sign = is_call.select(lit(1.0f32), -1.0);
        let price = spot * normal_cdf(sign * d1) - discounted * normal_cdf(sign * (d1 - spread));
        // Rounding can take a worthless option just below zero.
        (sign * price).le(0.0).select(lit(0.0f32), sign * price)
    })
}

/// The same for one option, in plain Rust.
pub fn plain_price(Contract { spot, strike, rate, volatility, years, is_call }: Contract) -> f32 {
    let normal_cdf = |x: f32| 0.5 + 0.5 * libm::erff(x * FRAC_1_SQRT_2);
    let spread = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + rate * years) / spread + 0.5 * spread;
    let discounted = strike * (-rate * years).exp();
    let sign = if is_call { 1.0 } else { -1.0 };
    let price = spot * normal_cdf(sign * d1) - discounted * normal_cdf(sign * (d1 - spread));
    (sign * price).max(0.0)
}
