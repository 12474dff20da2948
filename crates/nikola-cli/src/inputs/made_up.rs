//! Seeded values for the inputs that were not given.

use super::given::{split_name, unknown_name};
use crate::arrays::{self, literal};
use crate::failure::{Result, Status};
use crate::names::{listed, quoted};
use crate::program::{Extent, Slot};
use nikola::AnyArray;
use nikola_lang::table::{Constant, ScalarType};
use std::collections::HashMap;
use std::ffi::OsString;

/// A slip of the finger should not fill the memory.
const MOST_ELEMENTS: usize = 1 << 30;

#[derive(clap::Args)]
#[command(next_help_heading = "Inputs that are made up")]
pub struct MadeUpArgs {
    /// The shape of an input that is not given, as in x=4,784
    #[arg(long, value_name = "NAME=N,N")]
    shape: Vec<OsString>,
    /// The size of one of a model's symbolic dimensions, as in batch=4
    #[arg(long, value_name = "SYMBOL=N")]
    dim: Vec<String>,
    /// The least and the greatest of an input's values [default: floats -1,1; i64 0,1; others 0,100]
    #[arg(long, value_name = "NAME=LOW,HIGH")]
    range: Vec<OsString>,
    /// Chooses the values
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

/// What follows `NAME=`, for each slot that one of `words` names.
fn by_slot(slots: &[Slot], words: &[OsString]) -> Result<HashMap<usize, String>> {
    let split = |word: &OsString| match split_name(slots, word) {
        Some((slot, value)) => Ok((slot, value.to_string_lossy().into_owned())),
        None => Err(unknown_name(slots, "input", word)),
    };
    words.iter().map(split).collect()
}

fn stated_shape(slot: &Slot, text: &str) -> Result<Vec<usize>> {
    let extents = text.trim_matches(['[', ']', '(', ')']).split_terminator([',', 'x']);
    let shape: Result<Vec<usize>, _> = extents.map(|extent| extent.trim().parse()).collect();
    let refuse = |_| Status::Usage.because(format!("`{text}` is not a shape, such as `4,784`"));
    let shape = shape.map_err(refuse)?;
    slot.check("input", slot.ty, &shape).map_err(|why| Status::Usage.because(why))?;
    Ok(shape)
}

fn usual_range(ty: ScalarType) -> &'static str {
    match ty {
        ScalarType::F32 | ScalarType::F64 => "-1,1",
        // Models take these as indices and as masks.
        ScalarType::Bool | ScalarType::I64 => "0,1",
        _ => "0,100",
    }
}

fn range(ty: ScalarType, text: &str) -> Result<(Constant, Constant)> {
    let end =
        |text: &str| literal::scalar(text.trim(), ty).ok().filter(|x| x.as_float().is_finite());
    let ends = text.split_once(',').and_then(|(low, high)| end(low).zip(end(high)));
    let is_in_order = |(low, high): &(Constant, Constant)| match ty.is_float() {
        true => low.as_float() <= high.as_float(),
        false => low.as_int() <= high.as_int(),
    };
    let refusal = format!("`{text}` is not a range of {ty}, such as `{}`", usual_range(ty));
    ends.filter(is_in_order).ok_or(Status::Usage.because(refusal))
}

fn draw(random: &mut fastrand::Rng, (low, high): (Constant, Constant)) -> Constant {
    if !low.ty().is_float() {
        return Constant::from_int(low.ty(), random.i128(low.as_int()..=high.as_int()));
    }
    let share = random.f64();
    Constant::from_float(low.ty(), low.as_float() * (1.0 - share) + high.as_float() * share)
}

impl MadeUpArgs {
    /// Fills each gap in `arrays`.
    pub fn fill(&self, slots: &[Slot], arrays: &mut [Option<AnyArray>]) -> Result<()> {
        let (ranges, mut shapes) = (by_slot(slots, &self.range)?, HashMap::new());
        for (number, text) in by_slot(slots, &self.shape)? {
            shapes.insert(number, stated_shape(&slots[number], &text)?);
        }
        let mut sizes = self.stated_sizes(slots)?;
        for (number, (slot, array)) in slots.iter().zip(&*arrays).enumerate() {
            let shape = array.as_ref().map(AnyArray::shape).or(shapes.get(&number).map(|s| &s[..]));
            for (extent, &size) in slot.extents().iter().zip(shape.unwrap_or_default()) {
                extent.symbol().inspect(|symbol| _ = sizes.entry(symbol).or_insert(size));
            }
        }
        for (number, (slot, array)) in slots.iter().zip(arrays).enumerate() {
            if array.is_none() {
                let shape = shapes.remove(&number).map_or_else(|| shape_of(slot, &sizes), Ok)?;
                let text = ranges.get(&number).map_or(usual_range(slot.ty), String::as_str);
                *array = Some(self.make(number, slot, &shape, range(slot.ty, text)?)?);
            }
        }
        Ok(())
    }

    fn stated_sizes<'a>(&'a self, slots: &[Slot]) -> Result<HashMap<&'a str, usize>> {
        let mut symbols: Vec<_> =
            slots.iter().flat_map(Slot::extents).filter_map(Extent::symbol).collect();
        symbols.sort_unstable();
        symbols.dedup();
        let split = |word: &'a String| {
            let stated = word.rsplit_once('=').filter(|(symbol, _)| symbols.contains(symbol));
            stated.and_then(|(symbol, size)| Some((symbol, size.parse().ok()?))).ok_or_else(|| {
                let (word, all) = (quoted(word), listed(symbols.iter().copied()));
                Status::Usage.because(format!("{word} is not SYMBOL=SIZE; the symbols are {all}"))
            })
        };
        self.dim.iter().map(split).collect()
    }

    fn make(
        &self,
        number: usize,
        slot: &Slot,
        shape: &[usize],
        range: (Constant, Constant),
    ) -> Result<AnyArray> {
        let refuse = |why| Status::Usage.because(format!("{}: {why}", quoted(&slot.name)));
        if shape.iter().fold(1, |count: usize, &n| count.saturating_mul(n)) > MOST_ELEMENTS {
            return Err(refuse(format!("at most {MOST_ELEMENTS} elements are made up")));
        }
        // An input's values do not depend on which others are given.
        let mut random = fastrand::Rng::with_seed(self.seed.rotate_left(24) ^ number as u64).fork();
        let array = arrays::generate(slot.ty, shape, |_| draw(&mut random, range));
        array.map_err(|why| refuse(why.to_string()))
    }
}

fn shape_of(slot: &Slot, sizes: &HashMap<&str, usize>) -> Result<Vec<usize>> {
    let unknown = |other_way: String| {
        Status::Usage.because(format!(
            "the input {slot} is not given, and its shape is not known: give it, or state \
             {other_way}`--shape {}=…`",
            slot.name
        ))
    };
    let size = |extent: &Extent| match extent {
        Extent::Fixed(size) => Ok(*size),
        Extent::Symbolic(symbol) => {
            sizes.get(&**symbol).copied().ok_or_else(|| unknown(format!("`--dim {symbol}=…` or ")))
        }
        Extent::Any => Err(unknown(String::new())),
    };
    slot.shape.as_ref().ok_or_else(|| unknown(String::new()))?.iter().map(size).collect()
}
