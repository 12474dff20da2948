//! Pools. Each keeps the order of its input's axes, so channels that lie side by side share vectors.

use super::call::{float_type, number_type};
use super::reductions::mean;
use super::window::{Slide, Window};
use super::{Call, Outputs};
use crate::checks::{invalid, unsupported};
use crate::tensor::{Tensor, ravel};
use crate::term::Term;
use nikola_lang::library::Traced;
use nikola_lang::table::ScalarType;

struct Pool<'a> {
    input: &'a Tensor,
    window: Window,
}

/// One place of the input under the window.
struct Tap {
    at: Vec<Term>,
    is_inside: Term,
    /// Whether it is inside the input or its margins.
    is_covered: Term,
}

impl<'a> Pool<'a> {
    fn of(call: &Call<'a>) -> Traced<Self> {
        let sizes =
            call.ints("kernel_shape")?.ok_or_else(|| invalid("it lacks its kernel_shape"))?;
        Ok(Self { input: call.input(0)?, window: Window::of(call, call.input(0)?, sizes)? })
    }

    fn each(&self, element: &dyn Fn(&[Term]) -> Traced<Term>) -> Traced<Tensor> {
        let shape = self.window.result_shape(self.input.shape()[0], self.input.shape()[1]);
        self.input.layout.with_shape(shape).sweep(&[self.input], element)
    }

    /// Tap `number` of the window whose result is at `at`.
    fn tap(&self, at: &[Term], number: Term) -> Tap {
        let mut tap = Tap { at: at[..2].into(), is_inside: true.into(), is_covered: true.into() };
        for (slide, index) in self.window.0.iter().zip(self.window.indices(&at[2..], number)) {
            let (index, extent) =
                (index - slide.margin.before, self.input.shape()[slide.margin.axis]);
            if slide.overhangs || !slide.margin.is_empty() {
                tap.is_inside = tap.is_inside & index.within(extent);
            }
            if slide.overhangs {
                tap.is_covered = tap.is_covered & index.lt(extent + slide.margin.after);
            }
            tap.at.push(index);
        }
        tap
    }

    fn read(&self, tap: &Tap, outside: Term) -> Traced<Term> {
        tap.is_inside.branch(|| self.input.at(&tap.at), || Ok(outside))
    }
}

pub fn max(call: &Call) -> Outputs {
    let pool = Pool::of(call)?;
    let lowest = Term::number(number_type(&[pool.input])?, f64::NEG_INFINITY);
    let maxima = pool.each(&|at| {
        pool.window.fold(lowest, |number, most| {
            let next = pool.read(&pool.tap(at, number), lowest)?;
            Ok(next.gt(most).select(next, most))
        })
    })?;
    if call.output_count < 2 {
        return Ok(vec![maxima]);
    }
    let is_column_major = call.flag("storage_order", false)?;
    let in_order = |all: &[Term]| {
        let mut all = all.to_vec();
        if is_column_major {
            all[2..].reverse();
        }
        all
    };
    let positions = pool.each(&|at| {
        pool.window.fold((-1).into(), |number, found| {
            let tap = pool.tap(at, number);
            let is_first =
                found.lt(0) & tap.is_inside & pool.read(&tap, lowest)?.equals(maxima.at(at)?);
            Ok(is_first.select(ravel(&in_order(pool.input.shape()), &in_order(&tap.at)), found))
        })
    })?;
    Ok(vec![maxima, positions])
}

pub fn average(call: &Call) -> Outputs {
    let pool = Pool::of(call)?;
    let ty = float_type(&[pool.input])?;
    let (zero, counts_margins) = (Term::number(ty, 0.0), call.flag("count_include_pad", false)?);
    // ONNX's reference counts the overhang. ONNX Runtime and PyTorch do not, and undilated pools come from those.
    let any = |test: fn(&Slide) -> bool| pool.window.0.iter().any(test);
    if counts_margins && any(|slide| slide.overhangs) && any(|slide| slide.dilation > 1) {
        return Err(unsupported(
            "ceil_mode with both count_include_pad and dilations is not supported: runtimes disagree on its divisor",
        ));
    }
    let is_whole = pool
        .window
        .0
        .iter()
        .all(|slide| !slide.overhangs && (counts_margins || slide.margin.is_empty()));
    Ok(vec![pool.each(&|at| {
        let total = pool
            .window
            .fold(zero, |number, total| Ok(total + pool.read(&pool.tap(at, number), zero)?))?;
        let count = |number, count: Term| {
            let tap = pool.tap(at, number);
            Ok(count
                + if counts_margins { tap.is_covered } else { tap.is_inside }.cast(ScalarType::I64))
        };
        let count =
            if is_whole { pool.window.taps().into() } else { pool.window.fold(0.into(), count)? };
        Ok(total / count.cast(ty))
    })?])
}

pub fn global_average(call: &Call) -> Outputs {
    let input = call.input(0)?;
    float_type(&[input])?;
    Ok(vec![mean(input, &(2..input.rank()).collect::<Vec<_>>())?])
}
