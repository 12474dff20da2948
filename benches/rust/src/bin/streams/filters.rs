//! The work that is measured. Each piece is written once, for both a filter and an array program.

use crate::Outcome;
use nikola::prelude::*;
use nikola::stream::{Graph, Mapping, Pipeline, Placed, Sink, Source, filter};

pub type Stage = Pipeline<f32, f32>;

pub fn scale<B: Target>(x: Exp<B, f32>) -> Exp<B, f32> {
    x * 0.75 + 0.125
}

pub fn compress<B: Target>(x: Exp<B, f32>) -> Exp<B, f32> {
    x / (x * x + 1.0).sqrt()
}

pub fn wave<B: Target>(x: Exp<B, f32>) -> Exp<B, f32> {
    (x * 3.0).sin() * (-x * x).exp()
}

/// The state and the output of a low-pass recurrence.
pub fn smooth<B: Target>(level: Exp<B, f32>, x: Exp<B, f32>) -> (Exp<B, f32>, Exp<B, f32>) {
    let level = level * 0.875 + x;
    (level, level)
}

/// A FIR filter of the elements that `at_age` gives.
pub fn weigh<B: Target>(taps: i64, at_age: impl Fn(i64) -> Exp<B, f32>) -> Exp<B, f32> {
    (0..taps).map(|age| at_age(age) * (1.0 / (age + 3) as f32)).sum()
}

pub fn fir(name: &str, taps: i64) -> Stage {
    filter::window(name, taps as usize, 1, |window| weigh(taps, |age| window.at(taps - 1 - age)))
}

pub fn chain(stages: impl IntoIterator<Item = Stage>) -> Stage {
    stages.into_iter().reduce(Stage::then).expect("a chain has a stage")
}

/// Puts each filter on the node with the attributes that `node` gives for its number.
pub fn place(graph: &Graph<f32, f32>, node: impl Fn(usize) -> String) -> Outcome<Placed<f32, f32>> {
    let (mut nodes, mut text) = (Vec::new(), String::new());
    for (number, actor) in graph.outline().actors().iter().enumerate() {
        let attributes = node(number);
        let id = nodes.iter().position(|known| *known == attributes).unwrap_or(nodes.len());
        if id == nodes.len() {
            text += &format!("<node id='{id}' type='cpu' {attributes}/>");
            nodes.push(attributes);
        }
        if actor.filter().is_some() {
            text += &format!("<filter name='{}' node='{id}'/>", actor.name);
        }
    }
    Ok(graph.place(&Mapping::parse(&text)?)?)
}

pub fn on_core(core: usize) -> String {
    format!("peid='{core}'")
}

pub fn entry<'a>(
    placed: &'a Placed<f32, f32>,
    input: &'a [f32],
) -> impl Fn(&mut Vec<f32>) -> nikola::Result<()> {
    |output| placed.run(Source::slice(input), Sink::vec(output)).map(drop)
}
