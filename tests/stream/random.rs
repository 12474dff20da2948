//! Random graphs under random mappings, against the reference.

use crate::common::is_soak;
use crate::{ends_in_time, layout, reference};
use fastrand::Rng;
use nikola::prelude::*;
use nikola::stream::{Graph, Later, Mapping, Pipeline, Placed, Rate, Sink, Source};
use nikola::stream::{duplicate, filter, round_robin};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Fields of two sizes, so that columns can't be mixed up unseen.
pub type Item = (i32, u8);
type Staged = Val<Later, Item>;

#[derive(Debug)]
enum Shape {
    Map(i32),
    FoldMap(i32),
    /// What it takes, gives and looks back on, and whether it has a state.
    Block([usize; 3], i32, bool),
    Pipeline(Vec<Shape>),
    /// With no weights for the split, it duplicates.
    SplitJoin(Option<Vec<usize>>, Vec<Shape>, Vec<usize>),
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Shape {
    fn random(rng: &mut Rng, depth: usize) -> Self {
        let salt = rng.i32(1..100);
        match rng.usize(if depth == 0 { 0..5 } else { 2..10 }) {
            0 => Self::Map(salt),
            1 => Self::FoldMap(salt),
            2..5 => {
                let mut rate = || rng.choice([1, 1, 1, 2, 3, 4, 7]).unwrap();
                let rates = [rate(), rate(), rng.choice([0, 0, 1, 5, 40]).unwrap()];
                Self::Block(rates, salt, rng.u8(..3) == 0)
            }
            5..7 => {
                Self::Pipeline((0..rng.usize(2..4)).map(|_| Self::random(rng, depth - 1)).collect())
            }
            _ => {
                let branches: Vec<_> =
                    (0..rng.usize(1..4)).map(|_| Self::random(rng, depth - 1)).collect();
                let split = rng
                    .bool()
                    .then(|| branches.iter().map(|_| rng.usize(1..4)).collect::<Vec<_>>());
                let under: usize = branches.iter().map(|branch| branch.ratio().1).product();
                let given = |(k, branch): (usize, &Self)| {
                    split.as_ref().map_or(1, |split| split[k])
                        * branch.ratio().0
                        * (under / branch.ratio().1)
                };
                let join: Vec<_> = branches.iter().enumerate().map(given).collect();
                let (common, scale) =
                    (join.iter().copied().fold(0, gcd), rng.choice([1, 1, 2]).unwrap());
                let join: Vec<_> = join.iter().map(|weight| weight / common * scale).collect();
                // A reader of whole rounds takes a path of its own in a merged program.
                let round = join.iter().sum();
                if round > 40 {
                    return Self::Map(salt);
                }
                let joined = Self::SplitJoin(split, branches, join);
                match rng.bool() {
                    true => {
                        Self::Pipeline(vec![joined, Self::Block([round, 1, 0], salt, rng.bool())])
                    }
                    false => joined,
                }
            }
        }
    }

    /// The elements that it gives, for so many that it takes.
    fn ratio(&self) -> (usize, usize) {
        let (over, under) = match self {
            Self::Map(_) | Self::FoldMap(_) => (1, 1),
            Self::Block([takes, gives, _], ..) => (*gives, *takes),
            Self::Pipeline(parts) => {
                parts.iter().map(Self::ratio).fold((1, 1), |a, b| (a.0 * b.0, a.1 * b.1))
            }
            Self::SplitJoin(split, branches, join) => {
                let (first, round) =
                    split.as_ref().map_or((1, 1), |split| (split[0], split.iter().sum()));
                let (over, under) = branches[0].ratio();
                (first * over * join.iter().sum::<usize>(), round * under * join[0])
            }
        };
        (over / gcd(over, under), under / gcd(over, under))
    }

    fn staged(&self, names: &mut usize) -> Pipeline<Item, Item> {
        *names += 1;
        let name = &format!("f{names}");
        match *self {
            Self::Map(salt) => {
                filter::map(name, |(a, b): Staged| (a * salt + b.cast::<i32>(), b + 1))
            }
            Self::FoldMap(salt) => {
                filter::fold_map(name, salt, |sum: Exp<_, i32>, (a, b): Staged| {
                    (sum * 3 + a, (sum, b))
                })
            }
            Self::Block([takes, gives, look_back], salt, has_state) => {
                let rate = Rate::new(takes, gives).with_look_back(look_back);
                let work = |state: Exp<Later, i32>, block: Vector<Later, Item>| {
                    let sum =
                        block.enumerate().map(|(k, (a, _))| (k.cast::<i32>() + salt) * a).sum();
                    let item = |k: Ix<Later>| {
                        (state + sum * (k.cast::<i32>() + 1), block.at(k % block.len()).1)
                    };
                    (state * 5 + sum, generate(gives, item))
                };
                match has_state {
                    true => filter::block_with_state(name, rate, salt, work),
                    false => filter::block(name, rate, |block| work(lit(salt), block).1),
                }
            }
            Self::Pipeline(ref parts) => parts
                .iter()
                .map(|part| part.staged(names))
                .reduce(Pipeline::then)
                .unwrap()
                .named(name),
            Self::SplitJoin(ref split, ref branches, ref join) => {
                let branches = branches.iter().map(|branch| branch.staged(names));
                match split {
                    Some(split) => round_robin(split.clone(), branches, join.clone()),
                    None => duplicate(branches, join.clone()),
                }
            }
        }
    }

    fn plain(&self, input: &[Item]) -> Vec<Item> {
        let mix = |a: i32, b: i32, c: i32| a.wrapping_mul(b).wrapping_add(c);
        match *self {
            Self::Map(salt) => {
                input.iter().map(|&(a, b)| (mix(a, salt, b.into()), b.wrapping_add(1))).collect()
            }
            Self::FoldMap(salt) => {
                let step = |sum: &mut i32, &(a, b): &Item| {
                    Some((std::mem::replace(sum, mix(*sum, 3, a)), b))
                };
                input.iter().scan(salt, step).collect()
            }
            Self::Block(rates, salt, has_state) => {
                let mut state = salt;
                reference::fire(input, rates, |block| {
                    let sum =
                        block.iter().zip(salt..).fold(0, |sum, (item, k)| mix(k, item.0, sum));
                    let item = |k: usize| (mix(sum, k as i32 + 1, state), block[k % block.len()].1);
                    let output = (0..rates[1]).map(item).collect();
                    state = if has_state { mix(state, 5, sum) } else { state };
                    output
                })
            }
            Self::Pipeline(ref parts) => {
                parts.iter().fold(input.to_vec(), |items, part| part.plain(&items))
            }
            Self::SplitJoin(ref split, ref branches, ref join) => {
                let inputs = match split {
                    Some(split) => reference::deal(input, split),
                    None => vec![input.to_vec(); branches.len()],
                };
                reference::join(
                    branches.iter().zip(inputs).map(|(b, input)| b.plain(&input)).collect(),
                    join,
                )
            }
        }
    }
}

/// A graph whose steady state is short enough for a short input to hold several.
pub struct Case {
    rng: Rng,
    shape: Shape,
    pub graph: Graph<Item, Item>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        loop {
            let shape = Shape::random(&mut rng, 3);
            let graph = Graph::new(shape.staged(&mut 0)).unwrap();
            let outline = graph.outline();
            let is_short = outline.edges().iter().all(|edge| edge.elements <= 400);
            if is_short && (3..=12).contains(&outline.actors().len()) {
                return Self { rng, shape, graph };
            }
        }
    }

    /// Runs of neighbours on random ones of `nodes`, with random backlogs.
    pub fn mapping(&mut self, nodes: &[String]) -> Mapping {
        let (rng, mut node) = (&mut self.rng, 0);
        let moves = rng.choice([10, 40, 100]).unwrap();
        layout::mapping(&self.graph, nodes, |actor| {
            if actor == 0 || rng.u8(..100) < moves {
                node = rng.usize(..nodes.len());
            }
            let backlog = rng.choice([Some(1), Some(35), Some(1000), None]).unwrap();
            (node, backlog.map_or(String::new(), |bytes| format!("backlogsize=\"{bytes}\"")))
        })
    }

    /// Runs it on an input of about `steady_states`, and gives what came out and what should have.
    pub fn run(&mut self, placed: &Placed<Item, Item>, steady_states: usize) -> [Vec<Item>; 2] {
        let (rng, period) = (&mut self.rng, self.graph.outline().edges()[0].elements);
        let length = steady_states * period + rng.usize(..period);
        let input: Vec<Item> = (0..length).map(|_| (rng.i32(..), rng.u8(..))).collect();
        let source = if rng.bool() { Source::slice(&input) } else { Source::iter(input.clone()) };
        let mut output = Vec::new();
        placed.run(source, Sink::vec(&mut output)).unwrap();
        [output, self.shape.plain(&input)]
    }
}

type Place = fn(&Graph<Item, Item>, &Mapping) -> nikola::Result<Placed<Item, Item>>;

fn agree(seeds: std::ops::Range<u64>, nodes: Vec<String>, place: Place, longest: usize) {
    for seed in seeds {
        let nodes = nodes.clone();
        ends_in_time(move || {
            let mut case = Case::new(seed);
            let mapping = case.mapping(&nodes);
            let placed = place(&case.graph, &mapping).unwrap();
            let widest =
                case.graph.outline().edges().iter().map(|edge| edge.elements).max().unwrap();
            for steady_states in [0, 1, longest / widest + 2] {
                let [found, wanted] = case.run(&placed, steady_states);
                assert!(
                    found == wanted,
                    "seed {seed}, {steady_states} steady states\n{:?}\n{mapping}",
                    case.shape
                );
            }
        });
    }
}

fn seeds(first: u64, count: u64) -> std::ops::Range<u64> {
    first..first + if is_soak() { 20 * count } else { count }
}

#[test]
fn interpreted_graphs_agree_with_the_reference() {
    agree(seeds(0, 120), layout::threads(4), Graph::interpret, 300);
}

#[test]
fn compiled_graphs_agree_with_the_reference() {
    agree(seeds(10_000, 8), layout::threads(2), Graph::place, 30_000);
}

#[test]
#[ignore = "needs a GPU"]
fn graphs_partly_on_a_gpu_agree_with_the_reference() {
    let nodes = vec!["type=\"cpu\"".into(), "type=\"cuda\"".into()];
    agree(seeds(20_000, 2), nodes, Graph::interpret, 1_000);
}

#[test]
#[ignore = "needs Verilator"]
fn graphs_partly_in_verilog_agree_with_the_reference() {
    let nodes = vec!["type=\"cpu\"".into(), "type=\"fpga\"".into()];
    static TOPS: AtomicUsize = AtomicUsize::new(0);
    let place: Place = |graph, mapping| {
        let placed = graph.interpret(mapping)?;
        if placed.explain().contains("node `1` is one Verilog top") {
            let folder = tempfile::TempDir::new().unwrap();
            graph.write_design(mapping, "1", &folder, "chip")?;
            crate::hardware::lint(&folder);
            TOPS.fetch_add(1, Relaxed);
        }
        Ok(placed)
    };
    agree(seeds(30_000, 3), nodes, place, 300);
    assert!(TOPS.load(Relaxed) >= 2);
}
