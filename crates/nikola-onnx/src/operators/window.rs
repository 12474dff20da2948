//! The window that a convolution or a pool slides over the axes after the batch and the channels.

use super::Call;
use super::padding::Margin;
use crate::checks::{ensure, invalid};
use crate::tensor::{Tensor, unravel};
use crate::term::Term;
use nikola_lang::library::Traced;

/// Of a window's size, stride, dilation and pads, so that their products fit.
const MAX_STEP: i64 = 1 << 30;
/// A window of no more taps than this is written out.
const MAX_UNROLLED: i64 = 25;

/// How the window moves along one axis.
#[derive(Clone, Copy)]
pub struct Slide {
    pub size: i64,
    pub stride: i64,
    pub dilation: i64,
    pub margin: Margin,
    /// How many places it takes.
    pub places: Term,
    /// Whether the last of them may hang over even the margin.
    pub overhangs: bool,
}

impl Slide {
    /// The index of a tap, from the start of the margin.
    pub fn index(&self, place: Term, tap: Term) -> Term {
        place * self.stride + tap * self.dilation
    }
}

pub struct Window(pub Vec<Slide>);

impl Window {
    pub fn of(call: &Call, input: &Tensor, sizes: &[i64]) -> Traced<Self> {
        let count = sizes.len();
        if count == 0 || input.rank() != count + 2 {
            return Err(invalid(format!(
                "a window of {count} axes does not fit an input of rank {}",
                input.rank()
            )));
        }
        let checked = |name: &str, list: &[i64], len: usize, least: i64| {
            let is_valid =
                list.len() == len && list.iter().all(|item| (least..=MAX_STEP).contains(item));
            let refusal = || {
                invalid(format!(
                    "its {name} must be {len} numbers from {least} to 2^30, not {list:?}"
                ))
            };
            is_valid.then(|| list.to_vec()).ok_or_else(refusal)
        };
        let list = |name, len, least| {
            call.ints(name)?.map_or(Ok(vec![least; len]), |list| checked(name, list, len, least))
        };
        let (strides, dilations, pads) =
            (list("strides", count, 1)?, list("dilations", count, 1)?, list("pads", 2 * count, 0)?);
        let mode = call.choice("auto_pad", &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])?;
        let rounds_up = call.flag("ceil_mode", false)? && mode == "NOTSET";

        let mut slides = Vec::new();
        for (number, size) in checked("kernel_shape", sizes, count, 1)?.into_iter().enumerate() {
            let (axis, stride, dilation) = (number + 2, strides[number], dilations[number]);
            let (extent, span) = (input.shape()[axis], (size - 1) * dilation + 1);
            let (before, after): (Term, Term) = match mode {
                "NOTSET" => (pads[number].into(), pads[count + number].into()),
                "VALID" => (0.into(), 0.into()),
                _ => {
                    let covered = (extent - 1) / stride * stride + 1;
                    let total = if stride == 1 {
                        (span - 1).into()
                    } else {
                        (covered + (span - 1) - extent).max(0)
                    };
                    let (less, more) = (total / 2, total - total / 2);
                    if mode == "SAME_UPPER" { (less, more) } else { (more, less) }
                }
            };
            // In this order a window that keeps the extent gives the very same term.
            let slack = before + after - span;
            let least = if rounds_up { 1 - stride } else { 0 };
            ensure((extent + slack).ge(least), || {
                format!("its window is longer than axis {axis} with its pads")
            })?;
            let mut places = (extent + (slack + stride)) / stride;
            let overhangs = rounds_up && !((extent + slack) % stride).is(0);
            if rounds_up {
                // None starts in the margin at the end.
                let starts = |room: Term| (room + (stride - 1)) / stride;
                places = (starts(extent + slack) + 1).min(starts(extent + before));
            }
            let margin = Margin { axis, before, after };
            slides.push(Slide { size, stride, dilation, margin, places: places.max(0), overhangs });
        }
        let taps = slides.iter().try_fold(1i64, |taps, slide| taps.checked_mul(slide.size));
        taps.filter(|&taps| taps <= MAX_STEP)
            .ok_or_else(|| invalid("its window has over 2^30 taps"))?;
        Ok(Self(slides))
    }

    /// The shape of a result, with the batch and the channels first.
    pub fn result_shape(&self, batch: Term, channels: Term) -> Vec<Term> {
        [batch, channels].into_iter().chain(self.0.iter().map(|slide| slide.places)).collect()
    }

    pub fn sizes(&self) -> Vec<Term> {
        self.0.iter().map(|slide| slide.size.into()).collect()
    }

    pub fn taps(&self) -> i64 {
        self.0.iter().map(|slide| slide.size).product()
    }

    /// The indices of tap `number`, in row-major order, when the window is at `places`.
    pub fn indices(&self, places: &[Term], number: Term) -> Vec<Term> {
        let taps = unravel(&self.sizes(), number);
        self.0
            .iter()
            .zip(places.iter().zip(taps))
            .map(|(slide, (&place, tap))| slide.index(place, tap))
            .collect()
    }

    /// Goes through the taps. `step` takes the number of one, and the state.
    pub fn fold(&self, start: Term, step: impl Fn(Term, Term) -> Traced<Term>) -> Traced<Term> {
        match self.taps() {
            taps @ ..=MAX_UNROLLED => {
                (0..taps).try_fold(start, |state, number| step(number.into(), state))
            }
            taps => Term::from(taps).times(start, step),
        }
    }
}
