//! An option's terms, and its price by the Black-Scholes formula, in plain Rust.

use std::f64::consts::FRAC_1_SQRT_2;

/// An option, with the market that it is priced in.
#[derive(Clone, Copy, nikola::Elem)]
pub struct Terms {
    pub spot: f64,
    pub strike: f64,
    /// The risk-free rate for a year, compounded continuously.
    pub rate: f64,
    pub volatility: f64,
    pub years: f64,
}

/// The price of a put that can be exercised only at expiry.
pub fn put(Terms { spot, strike, rate, volatility, years }: Terms) -> f64 {
    let upper_tail = |x: f64| 0.5 * libm::erfc(x * FRAC_1_SQRT_2);
    let spread = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + rate * years) / spread + 0.5 * spread;
    strike * (-rate * years).exp() * upper_tail(d1 - spread) - spot * upper_tail(d1)
}
