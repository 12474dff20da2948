//! Seeded text of two kinds: the test files with damage, and new programs that keep the type rules.

mod damage;
mod judge;
mod sweeps;
mod writer;

use crate::common::{is_soak, process::on_small_stack};
use crate::file_tests::sections;
use fastrand::Rng;

/// The share of the texts that parse.
fn try_texts(count: usize, make: impl Fn(&mut Rng) -> String + Sync) -> f64 {
    let mut accepted = 0;
    on_small_stack(|| {
        for seed in 0..count {
            let text = make(&mut Rng::with_seed(seed as u64));
            let attempt = std::panic::catch_unwind(|| judge::judge(&text, seed).is_some());
            accepted += usize::from(attempt.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
        }
    });
    accepted as f64 / count as f64
}

#[test]
fn damaged_text_is_refused_or_compiles() {
    let texts = sections();
    let accepted = try_texts(if is_soak() { 1_000_000 } else { 15_000 }, |rng| {
        let [text, other] = [(); 2].map(|()| rng.choice(&texts).unwrap());
        damage::damage(rng, text, other)
    });
    assert!((0.05..0.5).contains(&accepted), "{accepted} of them parsed");
}

#[test]
fn any_well_typed_text_compiles() {
    assert_eq!(try_texts(if is_soak() { 50_000 } else { 300 }, writer::program), 1.0);
}
