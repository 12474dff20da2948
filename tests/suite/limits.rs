//! The limit on nesting: a program at it compiles on a small stack, and one past it is refused.

use crate::common::process::on_small_stack;
use crate::expect::Mark;
use nikola::ErrorKind::Limit;
use nikola::prelude::*;

/// As the manual states it.
const MAX_DEPTH: i64 = 64;

on_every_target!(each_construct_nests_to_the_limit, past_the_limit_is_refused);

#[derive(Clone, Copy, Debug)]
enum Construct {
    Branch,
    For,
    While,
    Sweep,
    Mixed,
}

/// Adds 1 to a positive `x` at each of `depth` levels.
fn nest<B: Target>(construct: Construct, depth: i64, x: Ix<B>, here: &Mark) -> Ix<B> {
    use Construct::*;
    if depth == 0 {
        return x;
    }
    let inner = |x: Ix<B>| nest(construct, depth - 1, x + 1, here);
    let own = match construct {
        Mixed => [Sweep, Branch, For, While][depth as usize % 4],
        _ => construct,
    };
    // The innermost call is the first to return, and the one that is past the limit.
    let blamed = if depth == 1 { here } else { &Mark::default() };
    match own {
        Branch => blamed.mark(cond(x.gt(0), || inner(x), || x)),
        For => blamed.mark(for_loop(x.min(1), x, |i, s| inner(s + i))),
        While => blamed.mark(while_loop(x, |s| s.eq(x), inner)),
        _ => blamed.mark(generate(x.min(1), |i| inner(x + i))).sum(),
    }
}

const CONSTRUCTS: [Construct; 5] =
    [Construct::Branch, Construct::For, Construct::While, Construct::Sweep, Construct::Mixed];

fn each_construct_nests_to_the_limit<B: Target>(device: &Device<B>) {
    on_small_stack(|| {
        let here = Mark::default();
        for construct in CONSTRUCTS {
            let program = device.compile(|x: Ix<B>| nest(construct, MAX_DEPTH, x, &here));
            assert_eq!(program.unwrap().call(1).unwrap(), MAX_DEPTH + 1, "{construct:?}");
            // The C compiler takes many seconds over so many loops on vectors.
            if matches!(construct, Construct::For | Construct::While) && !crate::common::is_soak() {
                continue;
            }
            let program = |xs: Vector<B, i64>| xs.map(|x| nest(construct, MAX_DEPTH - 1, x, &here));
            let found = device.compile(program).unwrap().call(&[1, 50]).unwrap();
            assert_eq!(found, [MAX_DEPTH, MAX_DEPTH + 49], "{construct:?}");
        }
    });
}

fn past_the_limit_is_refused<B: Target>(device: &Device<B>) {
    fn endless<B: Target>(n: Ix<B>, here: &Mark) -> Ix<B> {
        here.mark(cond(n.le(1), || 1, || n * endless(n - 1, here)))
    }
    on_small_stack(|| {
        let here = Mark::default();
        for construct in CONSTRUCTS {
            let outcome = device.compile(|x: Ix<B>| nest(construct, MAX_DEPTH + 1, x, &here));
            here.fails(outcome, Limit, &["64 deep"]);
        }
        here.fails(device.compile(|n: Ix<B>| endless(n, &here)), Limit, &["`while_loop`"]);
        assert_eq!(device.compile(|x: Ix<B>| x + 1).unwrap().call(1).unwrap(), 2);
    });
}
