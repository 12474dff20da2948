//! Tuples, fixed-size arrays and derived structs: as parameters, elements, state and constants.

use crate::expect::{Mark, assert_same};
use nikola::ErrorKind;
use nikola::prelude::*;

on_every_width!(fields_of_every_size_stay_together);
on_every_target!(
    structs_nest_and_take_parameters,
    structs_are_state_seeds_and_constants,
    zip_and_unzip_keep_each_column,
    a_check_on_one_field_is_not_lost_with_another,
);

#[derive(Clone, Copy, Debug, PartialEq, Elem)]
struct Point<T: Float> {
    x: T,
    y: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Elem)]
struct Particle {
    alive: bool,
    at: Point<f64>,
    colour: [u8; 3],
    tag: (i16, f32),
}

/// The derive has a parameter of its own, which it would like to call `B`.
#[derive(Clone, Copy, Debug, PartialEq, Elem)]
struct Pair<A, B> {
    left: A,
    right: B,
}

#[derive(Clone, Copy, Debug, PartialEq, Elem)]
struct Window<T, const N: usize>
where
    T: Int,
{
    taps: [T; N],
    /// Named as a keyword, and as variables in the derive's own code.
    r#type: T,
    field: T,
    values: T,
}

fn particle(i: usize) -> Particle {
    let at = Point { x: i as f64, y: -0.5 * i as f64 };
    Particle { alive: i % 3 == 1, at, colour: [i as u8, 2, !i as u8], tag: (-(i as i16), 0.25) }
}

fn fields_of_every_size_stay_together<B: Target>(device: &Device<B>) {
    let step = |particles: Vector<B, Particle>, wind: PointExp<B, f64>| {
        particles.map(|p| {
            let [r, g, b] = p.colour;
            let at = PointExp { x: p.at.y + wind.x, y: p.at.x + wind.y };
            p.alive.select(
                ParticleExp { at, colour: [g, b, r], ..p },
                ParticleExp { alive: r.gt(9), ..p },
            )
        })
    };
    let plain = |p: Particle| {
        let ([r, g, b], at) = (p.colour, Point { x: p.at.y + 1.0, y: p.at.x + 2.0 });
        if p.alive {
            Particle { at, colour: [g, b, r], ..p }
        } else {
            Particle { alive: r > 9, ..p }
        }
    };
    let step = device.compile(step).unwrap();
    for len in [0, 1, 15, 16, 65, 1000] {
        let particles: Vec<_> = (0..len).map(particle).collect();
        let found = step.call(&particles, Point { x: 1.0, y: 2.0 }).unwrap();
        assert_same(&found, particles.into_iter().map(plain));
    }
}

fn structs_nest_and_take_parameters<B: Target>(device: &Device<B>) {
    let program = |pairs: Vector<B, Pair<u8, Point<f32>>>, w: WindowExp<B, i32, 2>| {
        let swapped = pairs.map(|p| PairExp::<B, f32, (u8, bool)> {
            left: p.right.y,
            right: (p.left, p.left.gt(1)),
        });
        (swapped, WindowExp { taps: [w.r#type, w.field], values: w.taps[0] + w.taps[1], ..w })
    };
    let pairs = [1, 2].map(|k| Pair { left: k, right: Point { x: 0.0, y: f32::from(k) / 2.0 } });
    let window = Window { taps: [1, 2], r#type: 30, field: 40, values: 50 };
    let (swapped, window) = device.compile(program).unwrap().call(&pairs, window).unwrap();
    assert_eq!(
        swapped,
        [Pair { left: 0.5, right: (1, false) }, Pair { left: 1.0, right: (2, true) }]
    );
    assert_eq!(window, Window { taps: [30, 40], r#type: 30, field: 40, values: 3 });
}

fn structs_are_state_seeds_and_constants<B: Target>(device: &Device<B>) {
    let program = |points: Vector<B, Point<f64>>, n: Ix<B>| {
        let origin = Point { x: 100.0, y: 0.0 };
        let total = points.reduce(origin, |a, b| PointExp { x: a.x + b.x, y: a.y.max(b.y) });
        let turned =
            for_loop(n, lit(origin), |_, p: PointExp<B, f64>| PointExp { x: -p.y, y: p.x });
        let chosen = cond(n.lt(points.len()), || points.at(n), || origin);
        (total, turned, chosen, lit(particle(4)), lit::<B, _>([(1u8, -2i64); 2]))
    };
    let points = [Point { x: 1.0, y: 7.0 }, Point { x: 2.0, y: 5.0 }];
    let (total, turned, chosen, constant, table) =
        device.compile(program).unwrap().call(&points, 1).unwrap();
    assert_eq!((total, turned), (Point { x: 103.0, y: 7.0 }, Point { x: 0.0, y: 100.0 }));
    assert_eq!((chosen, constant, table), (points[1], particle(4), [(1, -2); 2]));
}

fn zip_and_unzip_keep_each_column<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, (u8, f64)>, flags: Vector<B, bool>| {
        let (bytes, floats) = xs.unzip();
        (zip((flags, floats, xs)).enumerate(), bytes, bytes)
    };
    let found = device.compile(program).unwrap().call(&[(1, 0.5), (2, 1.5)], &[true, false]);
    let zipped = vec![(0, (true, 0.5, (1, 0.5))), (1, (false, 1.5, (2, 1.5)))];
    assert_eq!(found.unwrap(), (zipped, vec![1, 2], vec![1, 2]));
}

fn a_check_on_one_field_is_not_lost_with_another<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |xs: Vector<B, u8>, ys: Vector<B, f32>| here.mark(xs.zip(ys)).unzip().0;
    let outcome = device.compile(program).unwrap().call(&[1, 2, 3], &[1.0]);
    here.fails(outcome, ErrorKind::Shape, &["[3]", "[1]"]);
}
