//! Convolution as a product of matrices, whose rows are the window's places and whose columns are
//! the filters. Channels are stored last, so each row of a window is one run of the input.
//!
//! However it is computed, each result is one chain of `mul_add` from zero, over the taps in
//! row-major order and within each over the channels. The bias comes last.

use super::call::float_type;
use super::padding::{Margin, filled, padded_shape};
use super::products::matmul;
use super::window::{Slide, Window};
use super::{Call, Outputs};
use crate::checks::{check, ensure, invalid, unsupported};
use crate::tensor::{Layout, Tensor, unravel};
use crate::term::{Term, product};
use nikola_core::passes::MAX_ROWS;
use nikola_lang::library::Traced;
use nikola_lang::table::Check;

/// All of its tensors have their channels last.
struct Convolution {
    input: Tensor,
    /// `[taps…, channels of a group, filters]`.
    weights: Tensor,
    window: Window,
    /// The result's shape.
    shape: Vec<Term>,
}

pub fn convolve(call: &Call) -> Outputs {
    let (input, weights, bias) = (call.input(0)?, call.input(1)?, call.optional(2));
    float_type(&[input, weights].into_iter().chain(bias).collect::<Vec<_>>())?;
    let (rank, groups) = (input.rank(), call.int("group")?.unwrap_or(1));
    if rank < 3 || weights.rank() != rank || groups < 1 {
        return Err(invalid(
            "its input and weights must have one rank, of 3 or more, and it must have a group",
        ));
    }
    let sizes: Option<Vec<_>> = weights.shape()[2..].iter().map(|size| size.known()).collect();
    let sizes = call.ints("kernel_shape")?.map(Vec::from).or(sizes);
    let window = Window::of(
        call,
        input,
        &sizes.ok_or_else(|| unsupported("its window's size must be known"))?,
    )?;
    let (filters, depth) = (weights.shape()[0], weights.shape()[1]);
    let wanted = [vec![filters, input.shape()[1] / groups], window.sizes()].concat();
    let fits =
        wanted.iter().zip(weights.shape()).fold(Term::from(true), |all, (a, &b)| all & a.equals(b));
    check(fits, Check::Shapes, &[weights.shape(), &wanted])?;
    let divides = (input.shape()[1] % groups).equals(0) & (filters % groups).equals(0);
    ensure(divides | (groups == 1), || {
        format!("its channels and filters must divide into {groups} groups")
    })?;

    let channels_last: Vec<_> = [0].into_iter().chain(2..rank).chain([1]).collect();
    let shape = window.result_shape(input.shape()[0], filters);
    let convolution = Convolution {
        input: input.permuted(&channels_last),
        weights: weights.permuted(&(2..rank).chain([1, 0]).collect::<Vec<_>>()),
        shape: channels_last.iter().map(|&axis| shape[axis]).collect(),
        window,
    };
    let last = convolution.window.0[rank - 3];
    let result = match groups {
        1 if (last.dilation == 1 || last.size == 1)
            && convolution.window.taps() / last.size <= MAX_ROWS =>
        {
            convolution.by_rows()?
        }
        2.. if depth.is(1) => convolution.by_channels(filters / groups)?,
        _ => convolution.by_patches(groups.into())?,
    };
    let result = match bias {
        Some(bias) => {
            check(bias.len().equals(filters), Check::Shapes, &[&[bias.len(), filters]])?;
            result.zip(&bias.reshaped(vec![filters])?, |x, bias| x + bias)?
        }
        None => result,
    };
    Ok(vec![result.permuted(&[0, rank - 1].into_iter().chain(1..rank - 1).collect::<Vec<_>>())])
}

impl Convolution {
    fn zero(&self) -> Term {
        Term::number(self.input.ty, 0.0)
    }

    /// How many channels a group has, and how many filters there are in all.
    fn channels(&self) -> [Term; 2] {
        *self.weights.shape().last_chunk().expect("the weights have both")
    }

    /// `input` with zeros round it. Along the window's last axis, it has `unit` elements for each place.
    fn padded(&self, input: &Tensor, unit: Term) -> Traced<Tensor> {
        let margin = |(axis, slide): (usize, &Slide)| {
            let unit = if axis == self.window.0.len() { unit } else { 1.into() };
            Margin { axis, before: slide.margin.before * unit, after: slide.margin.after * unit }
        };
        if self.window.0.iter().all(|slide| slide.margin.is_empty()) {
            return Ok(input.clone());
        }
        let margins: Vec<_> = (1..).zip(&self.window.0).map(margin).collect();
        filled(input, &margins, self.zero(), Layout::row_major(padded_shape(input, &margins)?))
    }

    /// A product that reads the input where it lies, a row of the window at a time.
    fn by_rows(&self) -> Traced<Tensor> {
        let ([depth, filters], width) =
            (self.channels(), self.window.0[self.window.0.len() - 1].size);
        let (rows, run) = (self.window.taps() / width, depth * width);
        let weights = self.weights.reshaped(vec![rows.into(), run, filters])?;
        let (outer, &[length, _]) = self.input.shape().split_last_chunk().expect("it has channels");
        let joins_taps = width > 1;
        let input = match joins_taps {
            true => {
                self.padded(&self.input.reshaped([outer, &[length * depth]].concat())?, depth)?
            }
            false => self.padded(&self.input, 1.into())?,
        };
        Layout::row_major(self.shape.clone()).sweep(&[&input, &weights], &|at| {
            let (&filter, places) = at[1..].split_last().expect("it has channels");
            (run * rows).times(self.zero(), |turn, total| {
                let [row, along] = unravel(&[rows.into(), run], turn)[..] else {
                    unreachable!("there are two")
                };
                let (last, others) = self.window.0.split_last().expect("it has an axis");
                let taps = unravel(&self.window.sizes()[..others.len()], row);
                let outer = others
                    .iter()
                    .zip(places)
                    .zip(taps)
                    .map(|((slide, &place), tap)| slide.index(place, tap));
                let start = last.index(places[others.len()], 0.into());
                let inner =
                    if joins_taps { vec![start * depth + along] } else { vec![start, along] };
                let x =
                    input.at(&[at[0]].into_iter().chain(outer).chain(inner).collect::<Vec<_>>())?;
                Ok(x.mul_add(weights.at(&[row, along, filter])?, total))
            })
        })
    }

    /// Each channel by itself, with `each` filters. No input serves two groups, so it is no product.
    fn by_channels(&self, each: Term) -> Traced<Tensor> {
        let input = self.padded(&self.input, 1.into())?;
        let weights = self
            .weights
            .reshaped(vec![self.window.taps().into(), self.channels()[1]])?
            .in_row_major()?;
        Layout::row_major(self.shape.clone()).sweep(&[&input, &weights], &|at| {
            let (&filter, places) = at[1..].split_last().expect("it has channels");
            self.window.fold(self.zero(), |tap, total| {
                let x =
                    input
                        .at(&[&at[..1], &self.window.indices(places, tap), &[filter / each]]
                            .concat())?;
                Ok(x.mul_add(weights.at(&[tap, filter])?, total))
            })
        })
    }

    /// Copies out what each place of the window covers, as a row of a matrix for each group.
    fn by_patches(&self, groups: Term) -> Traced<Tensor> {
        let input = self.padded(&self.input, 1.into())?;
        let ([depth, filters], taps) = (self.channels(), Term::from(self.window.taps()));
        let places = &self.shape[..self.shape.len() - 1];
        let layout = Layout::row_major(vec![groups, product(places), taps, depth]);
        let patches = layout.sweep(&[&input], &|at| {
            let place = unravel(places, at[1]);
            input.at(&[
                &place[..1],
                &self.window.indices(&place[1..], at[2]),
                &[at[0] * depth + at[3]],
            ]
            .concat())
        })?;
        let patches = patches.reshaped(vec![groups, product(places), taps * depth])?;
        let weights = self.weights.reshaped(vec![taps * depth, groups, filters / groups])?;
        matmul(&patches, &weights.permuted(&[1, 0, 2]))?
            .permuted(&[1, 0, 2])
            .reshaped(self.shape.clone())
    }
}
