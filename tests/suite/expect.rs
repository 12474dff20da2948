//! Assertions and references that several tests use.

use nikola::{Device, ErrorKind, Interp, Result};
use std::cell::Cell;
use std::fmt::Debug;
use std::panic::Location;
use std::sync::{Arc, Mutex};

/// The line of a test that an error must name.
#[derive(Default)]
pub struct Mark(Cell<Option<&'static Location<'static>>>);

impl Mark {
    /// Notes the caller's line, which must be that of the operation that gave `value`.
    #[track_caller]
    pub fn mark<T>(&self, value: T) -> T {
        self.0.set(Some(Location::caller()));
        value
    }

    pub fn place(&self) -> String {
        let marked = self.0.get().expect("the marked line ran");
        format!("{}:{}", marked.file(), marked.line())
    }

    /// Asserts an error of `kind`, at the marked line, whose message has each of `words`.
    #[track_caller]
    pub fn fails<T>(&self, outcome: Result<T>, kind: ErrorKind, words: &[&str]) {
        let Err(error) = outcome else { panic!("it succeeded, but must fail with {kind:?}") };
        assert_eq!(error.kind(), kind, "{error}");
        let place = format!("{}:{}", error.file().unwrap_or("?"), error.line().unwrap_or(0));
        assert_eq!(place, self.place(), "{error}");
        assert!(error.to_string().starts_with(&format!("{place}:")), "{error}");
        for word in words {
            assert!(error.message().contains(word), "{word:?} is not in: {error}");
        }
    }
}

/// `assert_eq!` for long arrays: it names the first difference. Floats are compared as they print,
/// which tells the zeros apart, and takes NaN for NaN.
#[track_caller]
pub fn assert_same<T: Debug>(found: &[T], wanted: impl IntoIterator<Item = T>) {
    let wanted: Vec<_> = wanted.into_iter().collect();
    assert_eq!(found.len(), wanted.len(), "the lengths differ");
    for (index, (a, b)) in found.iter().zip(&wanted).enumerate() {
        assert_eq!(format!("{a:?}"), format!("{b:?}"), "at {index} of {}", found.len());
    }
}

/// The canonical order, straight from its definition.
pub fn reduce<T: Copy>(items: &[T], init: T, op: impl Fn(T, T) -> T + Copy) -> T {
    fn tree<T: Copy>(block: &[T], op: impl Fn(T, T) -> T + Copy) -> T {
        match block.split_at(block.len() / 2) {
            ([], [only]) => *only,
            (left, right) => op(tree(left, op), tree(right, op)),
        }
    }
    if items.is_empty() {
        return init;
    }
    let (prefix, block) = items.split_at(items.len() - (1 << items.len().trailing_zeros()));
    op(reduce(prefix, init, op), tree(block, op))
}

pub fn sum(items: impl IntoIterator<Item = f32>) -> f32 {
    reduce(&items.into_iter().collect::<Vec<_>>(), -0.0, |a, b| a + b)
}

/// Floats of both signs and many magnitudes, so that nearly any other order rounds otherwise.
pub fn floats(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| (rng.f32() - 0.5) * (1 << rng.u8(..12)) as f32).collect()
}

/// `reduce` of each prefix, from the empty one to the whole.
pub fn prefixes<T: Copy>(items: &[T], init: T, op: impl Fn(T, T) -> T) -> Vec<T> {
    let pair_up = |level: &Vec<T>| {
        (level.len() > 1).then(|| level.chunks_exact(2).map(|two| op(two[0], two[1])).collect())
    };
    let trees: Vec<_> = std::iter::successors(Some(items.to_vec()), pair_up).collect();
    let mut found = vec![init];
    for m in 1..=items.len() {
        let level = m.trailing_zeros() as usize;
        found.push(op(found[m - (1 << level)], trees[level][(m >> level) - 1]));
    }
    found
}

/// The order of `reduce_by_index`: left to right in each block of 4,096, then the blocks' tree.
pub fn binned<T: Copy>(old: Vec<T>, keys: &[i32], items: &[T], op: fn(T, T) -> T) -> Vec<T> {
    let join = |a: Option<T>, b: Option<T>| a.zip(b).map(|(a, b)| op(a, b)).or(a).or(b);
    let mut blocks = vec![vec![None; keys.len().div_ceil(4096)]; old.len()];
    for (i, (&key, &item)) in keys.iter().zip(items).enumerate() {
        let block = &mut blocks[key as usize][i / 4096];
        *block = join(*block, Some(item));
    }
    old.iter().zip(blocks).map(|(&old, blocks)| reduce(&blocks, Some(old), join).unwrap()).collect()
}

/// An interpreter, and a way to read the lines that it has printed so far.
pub fn logged() -> (Device<Interp>, impl Fn() -> Vec<String>) {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let written = lines.clone();
    let write = move |line: &str| written.lock().unwrap().push(line.to_owned());
    (Interp::new().unwrap().with_log(write), move || lines.lock().unwrap().clone())
}
