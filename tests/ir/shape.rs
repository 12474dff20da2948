//! What reifying and the pipeline make of programs in Rust: how many sweeps, and what is in which.

use nikola::interp::{Exp, Ix, Matrix, Vector};
use nikola::{Device, Interp, Math, Program, cond, for_loop, generate, iota, lit, while_loop};
use nikola_core::ir::{Function, Op, OpKind, RegionId, Sink};
use nikola_core::{backend::Options, passes, text};

/// The IR of a program, with the operations around each of its operations.
struct Shape {
    function: Function,
    /// Such as `if/sweep/load`.
    paths: Vec<String>,
}

impl Shape {
    fn on<Args>(device: Device<Interp>, program: impl Program<Interp, Args>) -> Self {
        Self::new(text::parse(device.compile(program).unwrap().source(), "source.nk").unwrap())
    }

    fn new(function: Function) -> Self {
        fn list(function: &Function, region: RegionId, above: &str, paths: &mut Vec<String>) {
            for op in function[region].ops.iter().map(|&id| &function[id]) {
                let path = format!("{above}{}", op.kind.name());
                op.regions
                    .iter()
                    .for_each(|&inner| list(function, inner, &format!("{path}/"), paths));
                paths.push(path);
            }
        }
        let mut paths = Vec::new();
        list(&function, Function::BODY, "", &mut paths);
        Self { function, paths }
    }

    /// Asserts that the operations of this name stand at these paths, and nowhere else.
    #[track_caller]
    fn has(&self, name: &str, wanted: &[&str]) -> &Self {
        let found: Vec<_> =
            self.paths.iter().filter(|path| path.rsplit('/').next() == Some(name)).collect();
        assert_eq!(found, wanted, "{}", text::print_without_sites(&self.function));
        self
    }

    /// Asserts how many arrays are written.
    #[track_caller]
    fn stores(&self, wanted: usize) -> &Self {
        let (mut found, stores) =
            (0, |op: &Op| op.sinks().filter(|layout| layout.sink == Sink::Store).count());
        self.function.walk(Function::BODY, &mut |_, op| found += stores(op));
        assert_eq!(found, wanted, "{}", text::print_without_sites(&self.function));
        self
    }
}

fn optimised<Args>(program: impl Program<Interp, Args>) -> Shape {
    Shape::on(Interp::new().unwrap(), program)
}

fn reified<Args>(program: impl Program<Interp, Args>) -> Shape {
    Shape::on(Interp::new().unwrap().unoptimised(), program)
}

#[test]
fn reifying_moves_a_continuation_into_both_branches() {
    let shape = reified(|c: Exp<bool>| 1 + cond(c, || lit(2i64), || 3));
    let wanted = "nikola 1 fn(c: bool) { x = if c { yield 3 } else { yield 4 } return x }";
    assert_eq!(text::print(&shape.function), text::print(&text::parse(wanted, "").unwrap()));
}

#[test]
fn conditionals_in_a_row_give_linear_code() {
    type Step = fn(Ix, Ix, i64) -> Ix;
    let steps: [Step; 4] = [
        |_, x, k| 1 + cond(x.gt(k), || k, || x * 3),
        |_, x, k| 1 + cond(x.gt(k), || k, || -k),
        |n, x, k| x + cond(n.gt(k), || lit(k), || 1) * 2,
        |n, x, k| cond(n.gt(k), || lit(k), || cond(n.lt(-k), || 5, || x)) * 2 + 1,
    ];
    for (number, step) in steps.into_iter().enumerate() {
        let chain = |length: i64| move |n: Ix| (0..length).fold(n, |x, k| step(n, x, k));
        let [ten, forty, many] = [10, 40, 400].map(|length| reified(chain(length)).paths.len());
        assert!(
            forty <= 5 * ten && forty <= 12 * 40 && many <= 12 * 400,
            "{number}: {ten} {forty} {many}"
        );
        assert!(optimised(chain(40)).paths.len() <= forty);
    }
}

#[test]
fn sharing_is_kept_with_every_pass_off() {
    reified(|x: Exp<u32>| (0..64).fold(x, |x, _| x + x + x)).has("add", &["add"; 128]);
    reified(|x: Exp<f32>| x.sqrt() + x.sqrt()).has("sqrt", &["sqrt"]);
    let outside = |x: Exp<f32>, c: Exp<bool>| {
        let shared = x.sqrt();
        cond(c, || shared + x.sqrt(), || -shared)
    };
    reified(outside).has("sqrt", &["sqrt"]);
}

#[test]
fn what_is_written_in_a_branch_stays_there() {
    let program = |xs: Vector<i64>, n: Ix| {
        let count_down = || while_loop(n, |n| n.ne(0), |n| n - 1);
        cond(n.gt(0), || xs.at(n) + 7 / n + xs.sum() + count_down(), || 0)
    };
    optimised(program)
        .has("div", &["if/div"])
        .has("sweep", &["if/sweep"])
        .has("while", &["if/while"]);
}

#[test]
fn saxpy_and_dot_are_one_sweep() {
    let saxpy = |a: Exp<f32>, xs: Vector<f32>, ys: Vector<f32>| a * xs + ys;
    reified(saxpy).has("sweep", &["sweep"; 2]);
    optimised(saxpy).has("sweep", &["sweep"]).stores(1).has("require", &["require"]);
    let dot = |xs: Vector<f32>, ys: Vector<f32>| xs.dot(ys);
    optimised(dot).has("sweep", &["sweep"]).stores(0).has("load", &["sweep/load"; 2]);
}

#[test]
fn costly_maps_fuse_into_maps_reductions_and_folds() {
    let costly = |xs: Matrix<f32>| xs.exp().map(|x| x.sqrt() / (x + 1.0)).exp();
    optimised(costly).has("sweep", &["sweep"]).stores(1);
    optimised(|xs| costly(xs).sum()).has("sweep", &["sweep"]).stores(0);
    optimised(|xs| costly(xs).fold(lit(0.0), |s: Exp<f32>, x| s - x)).has("sweep", &[]);
    let rows = |m: Matrix<f32>| {
        generate(m.shape().0, |i| generate(m.shape().1, |j| m.at((i, j))).exp().sum())
    };
    optimised(rows).has("sweep", &["sweep/sweep", "sweep"]).stores(1);
}

#[test]
fn siblings_read_their_input_once() {
    let program = |xs: Vector<f32>| {
        let grown = xs.exp();
        (grown, grown.sum(), xs.reduce_max(), xs * grown)
    };
    optimised(program)
        .has("sweep", &["sweep"])
        .has("load", &["sweep/load"])
        .has("exp", &["sweep/exp"]);
}

#[test]
fn fusion_never_repeats_costly_work() {
    let cycled = |xs: Vector<f32>| {
        let costly = xs.exp();
        generate(300, |i| costly.at(i % 3))
    };
    let shape = optimised(cycled);
    shape.has("exp", &["sweep/exp"]).stores(2);
    let mut ops = shape.function.body().ops.iter().map(|&op| &shape.function[op]);
    let first = ops.find(|op| op.is_sweep()).unwrap();
    assert_eq!(shape.function.producer(first.operands[0]).unwrap().kind, OpKind::Extent(0));

    let neighbours = |xs: Vector<f32>| {
        let costly = xs.exp();
        generate(xs.len() - 1, |i| costly.at(i) + costly.at(i + 1))
    };
    optimised(neighbours).has("exp", &["sweep/exp"]);
    let all_pairs = |xs: Vector<f32>| {
        let costly = xs.exp();
        xs.map(|x| (costly * x).sum())
    };
    optimised(all_pairs).has("exp", &["sweep/exp"]);
    let each_turn = |xs: Vector<f32>, n: Ix| {
        let costly = xs.exp();
        for_loop(n, xs, |_, a| a * costly)
    };
    optimised(each_turn).has("exp", &["sweep/exp"]);
    // Each level is cheap on its own, and reads the one before it twice.
    let doubling = |n: Ix| (0..30).fold(iota(n), |a, _| generate(n, |i| a.at(i) + a.at(n - 1 - i)));
    assert!(optimised(doubling).paths.len() < 30 * 40);
}

#[test]
fn invariants_leave_loops_and_those_that_can_fail_keep_a_guard() {
    let program = |n: Ix, d: Ix, x: Exp<f32>, xs: Vector<f32>| {
        for_loop(n, x, |_, s| s * x.sqrt() + (10 / d).cast::<f32>() + xs.sum())
    };
    reified(program).has("sqrt", &["for/sqrt"]).has("div", &["for/div"]);
    optimised(program).has("sqrt", &["sqrt"]).has("div", &["if/div"]).has("sweep", &["if/sweep"]);
    let centred = |xs: Vector<f32>| xs.map(|x| x - xs.sum());
    optimised(centred).has("sweep", &["if/sweep", "sweep"]);
}

#[test]
fn only_fast_math_fuses_multiply_and_add() {
    let saxpy = |a: Exp<f32>, xs: Vector<f32>, ys: Vector<f32>| a * xs + ys;
    optimised(saxpy).has("mul_add", &[]).has("mul", &["sweep/mul"]);
    let fast = Interp::new().unwrap().with_math(Math::Fast);
    Shape::on(fast, saxpy).has("mul_add", &["sweep/mul_add"]).has("mul", &[]);
}

#[test]
fn what_no_result_needs_is_gone() {
    let program = |xs: Vector<f32>, n: Ix| {
        let (kept, _) = xs.map(|x| (x + 1.0, x.exp())).unzip();
        (kept, for_loop(n, (n, xs), |i, (total, a)| (total + i, a.sqrt())).0)
    };
    optimised(program).has("exp", &[]).has("sqrt", &[]).stores(1);
}

#[test]
fn math_keeps_its_name_until_it_is_expanded() {
    let named = optimised(|x: Exp<f64>| x.exp());
    named.has("exp", &["exp"]);
    let expanded = Shape::new(passes::expand(named.function, &Options::default()).unwrap());
    assert!(expanded.has("exp", &[]).paths.len() > 5);
}

#[test]
fn a_cheap_map_joins_the_product_before_it_and_not_the_one_after() {
    let layers = |x: Matrix<f32>, w: Matrix<f32>| x.matmul(w).max(0.0).matmul(w);
    let shape = optimised(layers);
    let is_clamp = |path: &&String| path.ends_with("/max") && path.starts_with("sweep");
    assert_eq!(shape.paths.iter().filter(is_clamp).collect::<Vec<_>>(), ["sweep/max"]);
    shape.stores(2);
}

#[test]
fn two_products_are_not_fused_into_one_sweep() {
    let sum = |a: Matrix<f32>, b: Matrix<f32>| (a.matmul(b) + 1.0) + b.matmul(a).abs();
    optimised(sum).has("for", &["sweep/for", "sweep/for"]).stores(2);
}

#[test]
fn no_branch_is_fused_into_the_turns_of_a_product() {
    let joined = |a: Matrix<f32>, b: Matrix<f32>, w: Matrix<f32>| a.concat(b).matmul(w);
    optimised(joined).has("if", &["sweep/if"]).stores(2);
}
