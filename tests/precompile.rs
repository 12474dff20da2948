//! A precompiled program is what `compile` gives. `outside_crate` has the builds that go wrong.

use nikola::prelude::*;
use nikola::{Complex, ErrorKind};

#[nikola::precompile(cpu)]
mod kernels {
    //! Items of every kind may stand beside the entries.

    use nikola::*;
    use std::collections::BTreeMap;

    #[derive(Clone, Copy, Debug, PartialEq, Elem)]
    pub struct Pair<T> {
        pub key: u8,
        pub value: T,
    }

    trait Shaping<T> {
        fn apply<B: Target>(&self, x: Exp<B, T>) -> Exp<B, T>;
    }

    struct Polynomial<'a>(&'a BTreeMap<i32, f64>);

    impl<T: Float> Shaping<T> for Polynomial<'_> {
        fn apply<B: Target>(&self, x: Exp<B, T>) -> Exp<B, T> {
            let terms =
                self.0.iter().map(|(&power, &scale)| x.powi(power) * lit(scale).cast::<T>());
            terms.reduce(|a, b| a + b).unwrap()
        }
    }

    macro_rules! twice {
        ($x:expr) => {
            $x * 2.0
        };
    }

    mod inner {
        pub const LABEL: &str = "a \"key\"
 is */ zero";
    }

    pub fn tally<T: Target>(
        pairs: Vector<T, Pair<f32>>,
        bins: Ix<T>,
    ) -> (Vector<T, f32>, PairExp<T, f64>) {
        let terms = (1..4).map(|power| (power, 1.0 / f64::from(power))).collect();
        let keys = pairs.map(|pair| pair.key);
        assert(keys.map(|key| key.ne(0)).all(), inner::LABEL);
        let values = pairs.map(|pair| twice!(Polynomial(&terms).apply(pair.value) + 1.0).tanh());
        let sums = values.reduce_by_index(keys, bins, 0.0, |a, b| a + b);
        (sums.sort(), PairExp { key: keys.reduce_max(), value: values.cast::<f64>().sum() })
    }

    pub fn step<B>(state: Vector<B, f32>, rate: Exp<B, f32>) -> Vector<B, f32>
    where
        B: Target,
    {
        state * rate + 1.0
    }

    pub fn r#match(z: cpu::Vector<Complex<f64>>, which: cpu::Ix) -> Val<Cpu, Complex<f64>> {
        let table: Vec<u16> = (0..300).map(|k| k % 7).collect();
        z.at(Vector::constant(&table).at(which).cast::<i64>())
    }

    #[cfg(feature = "precompile")]
    pub fn with_a_feature() -> cpu::Exp<bool> {
        lit(cfg!(feature = "macros") && cfg!(debug_assertions))
    }

    #[cfg(not(feature = "precompile"))]
    pub fn without_it() -> Missing {
        env!("UNSET")
    }
}

macro_rules! fast_module {
    ($name:ident, $scale:expr, $low:literal, $over:tt, $next:tt) => {
        #[nikola::precompile(cpu, math = Math::Fast)]
        mod $name {
            use nikola::prelude::*;

            pub fn step<B: Target>(xs: Vector<B, f32>) -> Vector<B, f32> {
                let (is_low, one) = (matches!(-1, $low..=0), &($low as f32).abs());
                xs * xs $next 3.0 * $scale * f32::from(u8::from(is_low)) $over *one
            }
        }
    };
}
fast_module!(fast, 1.0f32 + 1.0, -1, /, +);

fn pairs(count: usize) -> Vec<kernels::Pair<f32>> {
    (0..count)
        .map(|k| kernels::Pair { key: 1 + (k * k % 11) as u8, value: (k as f32).sin() })
        .collect()
}

#[test]
fn it_has_the_code_and_the_bits_of_the_run_time_path() -> nikola::Result<()> {
    let cpu = Cpu::new()?.with_threads(3);
    let [early, late] = [kernels::cpu::tally(&cpu)?, cpu.compile(kernels::tally)?];
    let code = |source: &str| {
        source.lines().filter(|line| !line.trim().starts_with("//")).collect::<String>()
    };
    assert_eq!(code(early.source()), code(late.source()));
    for count in [1, 77, 100_000] {
        assert_eq!(early.call(&pairs(count), 12)?, late.call(&pairs(count), 12)?);
    }
    let interpreted = Interp::new()?.compile(kernels::tally)?;
    assert_eq!(early.call(&pairs(77), 12)?, interpreted.call(&pairs(77), 12)?);
    Ok(())
}

#[test]
fn errors_name_the_same_line_and_column() -> nikola::Result<()> {
    let cpu = Cpu::new()?;
    let [early, late] = [kernels::cpu::tally(&cpu)?, cpu.compile(kernels::tally)?];
    let zero = [kernels::Pair { key: 0, value: 1.0 }];
    for (pairs, bins, kind) in [
        (&pairs(9)[..], 2, ErrorKind::Index),
        (&zero, 2, ErrorKind::Assertion),
        (&pairs(9), -1, ErrorKind::Size),
    ] {
        let [found, wanted] = [&early, &late].map(|tally| tally.call(pairs, bins).unwrap_err());
        assert_eq!((found.kind(), found.to_string()), (kind, wanted.to_string()));
    }
    Ok(())
}

#[test]
fn it_updates_explains_and_profiles() -> nikola::Result<()> {
    let cpu = Cpu::new()?;
    let (step, mut state) = (kernels::cpu::step(&cpu)?, vec![1.0, 2.0]);
    let place = state.as_ptr();
    step.update(&mut state, 3.0)?;
    assert_eq!((&state[..], state.as_ptr()), (&[4.0, 7.0][..], place));
    let late = cpu.compile(kernels::step)?;
    assert_eq!(step.explain(), late.explain());
    let [found, wanted] = [step.profile(&state, 3.0)?, late.profile(&state, 3.0)?];
    assert_eq!(found.kernels()[0].line(), wanted.kernels()[0].line());
    Ok(())
}

#[test]
fn an_entry_may_be_for_one_target_and_hold_constant_arrays() -> nikola::Result<()> {
    let z: Vec<_> = (0..7).map(|k| Complex { re: f64::from(k), im: -1.0 }).collect();
    assert_eq!(kernels::cpu::r#match(&Cpu::new()?)?.call(&z, 299)?, z[299 % 7]);
    Ok(())
}

#[test]
fn the_module_sees_the_crates_features_and_profile() -> nikola::Result<()> {
    assert_eq!(kernels::cpu::with_a_feature(&Cpu::new()?)?.call()?, cfg!(debug_assertions));
    Ok(())
}

#[test]
fn the_math_mode_is_the_modules_own() -> nikola::Result<()> {
    let (exact, quick) = (Cpu::new()?, Cpu::new()?.with_math(Math::Fast));
    assert!(kernels::cpu::step(&quick)?.explain().contains("Exact math"));
    let step = fast::cpu::step(&exact)?;
    assert!(step.explain().contains("Fast math"));
    assert_eq!(step.call(&[2.0, 3.0])?, [10.0, 15.0]);
    Ok(())
}
