//! Every scalar operation and cast, on every type, over the awkward values, against plain Rust.
//!
//! Each case is traced through the typed layer once, and then run as IR on every back end, so rustc
//! sees each type with one target only.

/// A table of `staged => plain;`, each a function of three operands of type `$T`.
macro_rules! cases {
    ($T:ident, |$a:ident, $b:ident, $c:ident| $($staged:expr => $plain:expr;)*) => {{
        use crate::scalars::{Case, Plain, typed, untyped};
        #[allow(unused_variables, reason = "few cases use all three")]
        let cases = vec![$(Case {
            name: stringify!($staged),
            staged: |operands| {
                let [$a, $b, $c] = operands.map(typed::<$T>);
                untyped($staged)
            },
            plain: |words| {
                let [$a, $b, $c] = words.map(<$T as Plain>::from_word);
                Plain::word($plain)
            },
        }),*];
        cases
    }};
}

/// What every type has.
macro_rules! common_cases {
    ($T:ident) => {
        cases! { $T, |a, b, c|
            a => a;
            a.lt(b) => a.lt(&b);
            a.le(b) => a.le(&b);
            a.gt(b) => a.gt(&b);
            a.ge(b) => a.ge(&b);
            a.eq(b) => a == b;
            a.ne(b) => a != b;
            a.lt(b).select::<$T>(c, a) => if a.lt(&b) { c } else { a };
            a.cast::<i8>() => a as i8;
            a.cast::<i16>() => a as i16;
            a.cast::<i32>() => a as i32;
            a.cast::<i64>() => a as i64;
            a.cast::<u8>() => a as u8;
            a.cast::<u16>() => a as u16;
            a.cast::<u32>() => a as u32;
            a.cast::<u64>() => a as u64;
        }
    };
}

/// The tests of one table.
macro_rules! check_table {
    ($T:ident) => {
        #[test]
        fn in_lanes() {
            let engines = crate::scalars::own_engines(<$T as nikola::Scalar>::TYPE);
            crate::scalars::in_lanes(<$T as nikola::Scalar>::TYPE, &table(), &engines);
        }

        #[test]
        #[ignore = "needs clang, gcc's sanitizers, qemu and a cross compiler"]
        fn in_lanes_on_other_toolchains() {
            let engines = crate::scalars::other_engines();
            crate::scalars::in_lanes(<$T as nikola::Scalar>::TYPE, &table(), &engines);
        }

        #[test]
        fn outside_any_sweep() {
            crate::scalars::outside_any_sweep(<$T as nikola::Scalar>::TYPE, &table());
        }

        #[test]
        fn with_a_constant_operand() {
            crate::scalars::with_a_constant_operand(<$T as nikola::Scalar>::TYPE, &table());
        }
    };
}

mod floats;
mod integers;

use crate::common::data::{Data, show};
use crate::common::edges::edge_words;
use crate::common::engine::{Engine, Loaded, THREADS, trace};
use crate::common::is_soak;
use crate::common::toolchain::Toolchain;
use nikola::{Exp, Interp, IntoExp, Scalar};
use nikola_core::cpu::Isa;
use nikola_core::ir::Function;
use nikola_lang::library::{Value, array};
use nikola_lang::staged::stage;
use nikola_lang::table::{Constant, ScalarType, Type};

pub struct Case {
    name: &'static str,
    staged: fn([Value; 3]) -> Value,
    plain: fn([u64; 3]) -> u64,
}

fn typed<T: Scalar>(value: Value) -> Exp<Interp, T> {
    stage::<Interp, _>(|| Ok(vec![value]))
}

fn untyped<T>(exp: Exp<Interp, T>) -> Value {
    IntoExp::<Interp, T>::values(exp).unwrap()[0]
}

/// Between host scalars and their bits, where every NaN gives the canonical one.
trait Plain {
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! plain {
    ($($T:ty: |$word:ident| $from:expr, |$x:ident| $to:expr;)*) => {$(
        impl Plain for $T {
            fn from_word($word: u64) -> Self {
                $from
            }

            fn word(self) -> u64 {
                let $x = self;
                $to
            }
        }
    )*};
    ($($T:ty)*) => {
        plain! { $($T: |word| word as $T, |x| x as u64 & (u64::MAX >> (64 - <$T>::BITS));)* }
    };
}
plain!(i8 i16 i32 i64 u8 u16 u32 u64);
plain! {
    bool: |word| word == 1, |x| x.into();
    f32: |word| f32::from_bits(word as u32), |x| if x.is_nan() { 0x7fc0_0000 } else { x.to_bits().into() };
    f64: |word| f64::from_bits(word), |x| if x.is_nan() { 0x7ff8 << 48 } else { x.to_bits() };
}

/// Every pair of awkward values, each with some third; then some ordinary ones.
fn operands(ty: ScalarType) -> Vec<[u64; 3]> {
    let (edges, mut rng) = (edge_words(ty), fastrand::Rng::with_seed(1));
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let mut triples: Vec<_> = pairs.map(|(a, b)| [a, b, edges[rng.usize(..edges.len())]]).collect();
    let mask = if ty == ScalarType::Bool { 1 } else { u64::MAX >> (64 - ty.bits()) };
    triples.extend((0..300).map(|_| [(); 3].map(|()| rng.u64(..) & mask)));
    triples
}

fn load(engine: &Engine, function: &Function) -> Loaded {
    engine.build(function).unwrap().load(&THREADS[0]).unwrap()
}

/// Gathers the first wrong answer of each case, so that one fault does not hide another.
#[derive(Default)]
struct Mistakes(std::collections::BTreeMap<String, String>);

impl Mistakes {
    fn check(
        &mut self,
        engine: &Engine,
        case: &Case,
        words: [u64; 3],
        types: [ScalarType; 2],
        found: u64,
    ) {
        let wanted = (case.plain)(words);
        if found != wanted {
            self.0.entry(format!("`{}` on {}", case.name, engine.name)).or_insert_with(|| {
                let [found, wanted] = [found, wanted].map(|word| show(types[1], word));
                format!("{:?} give {found}, not {wanted}", words.map(|word| show(types[0], word)))
            });
        }
    }

    fn assert_none(self) {
        let lines: String = self.0.iter().map(|(what, how)| format!("\n{what}: {how}")).collect();
        assert!(lines.is_empty(), "{lines}");
    }
}

/// The portable forms are slow to compile, so each type gets one. With 64 narrow lanes gcc takes
/// minutes.
fn own_engines(ty: ScalarType) -> Vec<Engine> {
    use ScalarType::{Bool, F32, I32, I64};
    let spared = Isa::Portable(if [Bool, I32, I64, F32].contains(&ty) { 16 } else { 64 });
    let isas = Isa::runnable().into_iter().filter(|&isa| isa != spared || is_soak());
    let interpreters = [Engine::interpreter(), Engine::interpreter().unoptimised()];
    interpreters.into_iter().chain(isas.map(Engine::cpu_as)).collect()
}

fn other_engines() -> Vec<Engine> {
    let native = Isa::native();
    let others =
        [Toolchain::plain("clang", native), Toolchain::sanitized(native), Toolchain::neon()];
    others.map(Toolchain::engine).into()
}

fn in_lanes(ty: ScalarType, cases: &[Case], engines: &[Engine]) {
    let function = trace(&[Type::new(ty, 1); 3], |columns| {
        array::map(columns, &|v| {
            Ok(cases.iter().map(|case| (case.staged)([v[0], v[1], v[2]])).collect())
        })
    });
    let (triples, mut mistakes) = (operands(ty), Mistakes::default());
    let inputs =
        [0, 1, 2].map(|k| Data::vector(ty, triples.iter().map(|words| words[k]).collect()));
    for engine in engines {
        for (case, result) in cases.iter().zip(load(engine, &function).run(&inputs).unwrap()) {
            assert_eq!(result.words.len(), triples.len());
            for (&words, &found) in triples.iter().zip(&result.words) {
                mistakes.check(engine, case, words, [ty, result.scalar], found);
            }
        }
    }
    mistakes.assert_none();
}

/// The CPU has other code for a value that is the same in every lane.
fn outside_any_sweep(ty: ScalarType, cases: &[Case]) {
    let function = trace(&[ty.into(); 3], |v| {
        Ok(cases.iter().map(|case| (case.staged)([v[0], v[1], v[2]])).collect())
    });
    let (engine, mut mistakes) = (Engine::cpu(), Mistakes::default());
    let loaded = load(&engine, &function);
    for words in operands(ty) {
        let results = loaded.run(&words.map(|word| Data::scalar(ty, word))).unwrap();
        for (case, result) in cases.iter().zip(results) {
            mistakes.check(&engine, case, words, [ty, result.scalar], result.words[0]);
        }
    }
    mistakes.assert_none();
}

/// A constant brings folding and the peephole rules into play, and on the CPU the C compiler's.
fn with_a_constant_operand(ty: ScalarType, cases: &[Case]) {
    let has_b =
        |case: &&Case| case.name.split(|c: char| !c.is_alphabetic()).any(|word| word == "b");
    let cases: Vec<_> = cases.iter().filter(has_b).collect();
    let (edges, mut mistakes) = (edge_words(ty), Mistakes::default());
    let few = [-1, 7, 65].map(|number| Constant::from_int(ty, number).bits());
    let divides_or_shifts =
        |case: &&Case| [" / ", " % ", "<< b", ">> b"].iter().any(|op| case.name.contains(op));
    let costly: Vec<_> = cases.iter().copied().filter(divides_or_shifts).collect();
    // The constant is operand number `side`, and the array gives the other two.
    for (engine, cases, side, constants) in [
        (Engine::interpreter(), &cases, 0, &edges[..]),
        (Engine::interpreter(), &cases, 1, &edges),
        (Engine::cpu(), if ty == ScalarType::Bool { &cases } else { &costly }, 1, &few),
    ] {
        let rows = || constants.iter().flat_map(|&word| cases.iter().map(move |case| (word, case)));
        let function = trace(&[Type::new(ty, 1)], |column| {
            array::map(column, &|element| {
                let apply = |(word, case): (u64, &&Case)| {
                    let mut operands = [element[0]; 3];
                    operands[side] = Constant::from_bits(ty, word).into();
                    (case.staged)(operands)
                };
                Ok(rows().map(apply).collect())
            })
        });
        let results = load(&engine, &function).run(&[Data::vector(ty, edges.clone())]).unwrap();
        for ((constant, case), result) in rows().zip(results) {
            for (&element, &found) in edges.iter().zip(&result.words) {
                let mut words = [element; 3];
                words[side] = constant;
                mistakes.check(&engine, case, words, [ty, result.scalar], found);
            }
        }
    }
    mistakes.assert_none();
}
