//! What fails while a program runs. Each error has its kind, its values and the user's line, and
//! leaves the program usable.

use crate::expect::Mark;
use nikola::ErrorKind::{DivisionByZero, Index, Memory, Shape, Size};
use nikola::prelude::*;

on_every_width!(one_bad_lane_is_found_wherever_it_is, a_failed_lane_leaves_its_loops);
on_every_target!(
    an_index_is_out_of_range,
    an_index_of_another_type_does_not_wrap_into_range,
    each_axis_is_checked,
    fusion_keeps_the_check_on_an_array_that_is_never_stored,
    a_load_under_select_advises_cond,
    every_kind_of_division_checks_its_divisor,
    a_constant_zero_divisor_fails_only_when_it_runs,
    shapes_differ,
    a_size_is_negative_or_too_large,
    an_inner_size_is_negative_or_too_large,
    nothing_has_no_least_element,
    host_data_must_fit_its_shape,
    a_function_passed_by_name_is_blamed_on_the_users_line,
);

fn an_index_is_out_of_range<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = device.compile(|xs: Vector<B, u8>, i: Ix<B>| here.mark(xs.at(i))).unwrap();
    for i in [3, -1, 1 << 32, i64::MAX, i64::MIN] {
        here.fails(program.call(&[7, 8, 9], i), Index, &[&format!("index {i} "), "length 3"]);
    }
    here.fails(program.call(&[], 0), Index, &["index 0 ", "length 0"]);
    assert_eq!(program.call(&[7, 8, 9], 2).unwrap(), 9);
}

fn an_index_of_another_type_does_not_wrap_into_range<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |xs: Vector<B, i64>, i: Exp<B, u64>, j: Exp<B, i8>, k: Exp<B, u8>| {
        here.mark(xs.at(i) + xs.at(j) + xs.at(k))
    };
    let (program, xs) = (device.compile(program).unwrap(), (0..300).collect::<Vec<i64>>());
    here.fails(program.call(&xs, 1 << 63, 0, 0), Index, &["length 300"]);
    here.fails(program.call(&xs, 0, -1, 0), Index, &["index -1 "]);
    assert_eq!(program.call(&xs, 1, 2, 255).unwrap(), 258);
}

fn each_axis_is_checked<B: Target>(device: &Device<B>) {
    let (here, m) = (Mark::default(), (&[1, 2, 3, 4, 5, 6][..], [2, 3]));
    let program = |m: Matrix<B, i32>, at: Vector<B, (i64, i64)>| at.map(|at| here.mark(m.at(at)));
    let program = device.compile(program).unwrap();
    // The first two are inside the storage, if it is taken flat.
    here.fails(program.call(m, &[(0, 3)]), Index, &["index 3 ", "axis 1", "length 3"]);
    here.fails(program.call(m, &[(1, -1)]), Index, &["index -1 ", "axis 1"]);
    here.fails(program.call(m, &[(2, 0)]), Index, &["index 2 ", "axis 0", "length 2"]);
    assert_eq!(program.call(m, &[(1, 2)]).unwrap(), [6]);
}

fn one_bad_lane_is_found_wherever_it_is<B: Target>(device: &Device<B>) {
    let (load, division) = (Mark::default(), Mark::default());
    let program = |table: Vector<B, i32>, at: Vector<B, i32>| {
        let found = at.map(|i| load.mark(table.at(i)));
        found.map(|x| division.mark(100 / x)).sum()
    };
    let (program, table) = (device.compile(program).unwrap(), [5, 0]);
    let long = if crate::devices::is_interpreter::<B>() { 1000 } else { 500_001 };
    for len in [1, 8, 67, long] {
        for place in [0, len / 3, len / 2, len - 1] {
            let mut at = vec![0; len];
            at[place] = i32::MAX;
            load.fails(program.call(&table, &at), Index, &["index 2147483647 ", "length 2"]);
            at[place] = 1;
            division.fails(program.call(&table, &at), DivisionByZero, &["zero"]);
        }
        load.fails(program.call(&table, &vec![-9; len]), Index, &["index -9 "]);
        assert_eq!(program.call(&table, &vec![0; len]).unwrap(), 20 * len as i32);
    }
}

/// The loops would never end on whatever a failed load is taken to give.
fn a_failed_lane_leaves_its_loops<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |next: Vector<B, i32>, starts: Vector<B, i32>| {
        starts.map(|start| while_loop(start, |at| at.ne(2), |at| here.mark(next.at(at))))
    };
    let (program, next) = (device.compile(program).unwrap(), [0, 2, 2, 1, 77]);
    let mut starts = vec![3; 37];
    assert_eq!(program.call(&next, &starts).unwrap(), [2; 37]);
    starts[21] = 4;
    here.fails(program.call(&next, &starts), Index, &["index 77 ", "length 5"]);
}

fn fusion_keeps_the_check_on_an_array_that_is_never_stored<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |n: Ix<B>, i: Ix<B>| here.mark(generate(n, |_| lit(7u8)).at(i)) * lit(0u8);
    let program = device.compile(program).unwrap();
    here.fails(program.call(4, 4), Index, &["index 4 ", "length 4"]);
    assert_eq!(program.call(4, 3).unwrap(), 0);
}

fn a_load_under_select_advises_cond<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let selected = |xs: Vector<B, i32>, i: Ix<B>| i.lt(xs.len()).select(here.mark(xs.at(i)) + 1, 0);
    here.fails(device.compile(selected).unwrap().call(&[1], 1), Index, &["`cond`"]);
    let anded = |xs: Vector<B, i32>| generate(2, |i| i.lt(xs.len()) & here.mark(xs.at(i)).gt(0));
    here.fails(device.compile(anded).unwrap().call(&[1]), Index, &["`cond`"]);

    let bare = device.compile(|xs: Vector<B, i32>| xs.at(1)).unwrap().call(&[1]).unwrap_err();
    assert!(!bare.message().contains("cond"), "{bare}");
}

fn every_kind_of_division_checks_its_divisor<B: Target>(device: &Device<B>) {
    let marks: [Mark; 5] = Default::default();
    let program = |x: Exp<B, i16>, xs: Vector<B, i16>, d: [Exp<B, i16>; 5]| {
        let mut total = marks[0].mark(x / d[0]);
        total += marks[1].mark(7 % d[1]);
        total += marks[2].mark(x.div_euclid(d[2]));
        total += marks[3].mark(x.rem_euclid(d[3]));
        total + marks[4].mark(xs / d[4]).sum()
    };
    let program = device.compile(program).unwrap();
    for (k, mark) in marks.iter().enumerate() {
        let divisors = std::array::from_fn(|j| if j == k { 0i16 } else { 2 });
        mark.fails(program.call(9, &[6], divisors), DivisionByZero, &["division by zero"]);
    }
    assert_eq!(program.call(9, &[6], [2; 5]).unwrap(), 13);
}

fn a_constant_zero_divisor_fails_only_when_it_runs<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |go: Exp<B, bool>| here.mark(10 / cond(go, || lit(0i32), || 5));
    let program = device.compile(program).unwrap();
    here.fails(program.call(true), DivisionByZero, &[]);
    assert_eq!(program.call(false).unwrap(), 2);
}

fn shapes_differ<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let dot = device.compile(|a: Vector<B, f32>, b: Vector<B, f32>| here.mark(a.dot(b))).unwrap();
    here.fails(dot.call(&[1.0; 3], &[1.0; 2]), Shape, &["[3] and [2]"]);
    here.fails(dot.call(&[], &[1.0]), Shape, &["[0] and [1]"]);
    assert_eq!(dot.call(&[2.0], &[3.0]).unwrap(), 6.0);

    let add = device.compile(|a: Matrix<B, u8>, b: Matrix<B, u8>| here.mark(a + b)).unwrap();
    let (six, none) = (&[1; 6][..], &[][..]);
    here.fails(add.call((six, [2, 3]), (six, [3, 2])), Shape, &["[2, 3] and [3, 2]"]);
    here.fails(add.call((none, [0, 3]), (none, [0, 2])), Shape, &["[0, 3] and [0, 2]"]);

    let inner = |n: Ix<B>| generate(n, |i| here.mark(iota(i) + iota(i.min(4))).sum());
    here.fails(device.compile(inner).unwrap().call(6), Shape, &["[5] and [4]"]);
}

fn a_size_is_negative_or_too_large<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |h: Ix<B>, w: Ix<B>| here.mark(generate((h, w), |(i, j)| i + j));
    let program = device.compile(program).unwrap();
    here.fails(program.call(-1, 3), Size, &["[-1, 3]", "negative"]);
    here.fails(program.call(-2, -2), Size, &["[-2, -2]", "negative"]);
    here.fails(program.call(0, -1), Size, &["[0, -1]", "negative"]);
    // The count of the first wraps to zero, and the bytes of the second do.
    here.fails(program.call(1 << 32, 1 << 32), Size, &["[4294967296, 4294967296]", "too large"]);
    for (h, w) in [(1 << 30, 1 << 31), (1 << 25, 1 << 25)] {
        let error = program.call(h, w).unwrap_err();
        assert_eq!((error.kind(), error.file()), (Memory, Some(file!())), "{error}");
        assert!(error.message().contains(&format!("{} bytes", i128::from(h * w) * 8)), "{error}");
    }
    assert_eq!(program.call(1, 2).unwrap().as_slice(), [0, 1]);
    assert_eq!(program.call(1 << 40, 0).unwrap().shape(), [1 << 40, 0]);

    let total = device.compile(|n: Ix<B>| here.mark(iota(n)).sum()).unwrap();
    here.fails(total.call(-5), Size, &["[-5]"]);
    let length = device.compile(|n: Exp<B, u64>| here.mark(iota(n)).len()).unwrap();
    here.fails(length.call(u64::MAX), Size, &["too large"]);
}

fn an_inner_size_is_negative_or_too_large<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |sizes: Vector<B, i64>| {
        // As loop state, the inner array must be stored.
        let remake = |n: Ix<B>, old: Vector<B, i64>| here.mark(generate(n, |_| old.at(0)));
        sizes.map(|n| for_loop(n.abs().min(2), iota(1), |_, old| remake(n, old)).at(0))
    };
    let program = device.compile(program).unwrap();
    here.fails(program.call(&[3, -4, 3]), Size, &["[-4]", "negative"]);
    here.fails(program.call(&[3, 1 << 50]), Memory, &["out of memory"]);
    assert_eq!(program.call(&[3, 1]).unwrap(), [0, 0]);
}

fn nothing_has_no_least_element<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = device.compile(|xs: Vector<B, u8>| here.mark(xs.argmin())).unwrap();
    here.fails(program.call(&[]), Shape, &["empty"]);
    assert_eq!(program.call(&[255, 255]).unwrap(), 0);
}

fn host_data_must_fit_its_shape<B: Target>(device: &Device<B>) {
    let (here, five) = (Mark::default(), &[0u8; 5][..]);
    let program = device.compile(|m: Matrix<B, u8>| m.len()).unwrap();
    here.fails(here.mark(program.call((five, [2, 3]))), Shape, &["[2, 3]", "has 5"]);
    here.fails(here.mark(program.call((&five[..0], [1 << 32; 2]))), Size, &["too large"]);
    here.fails(here.mark(device.upload((five, [2, 2]))), Shape, &["[2, 2]", "has 5"]);
    here.fails(here.mark(device.zeros::<u8, 2>([usize::MAX, 2])), Size, &["too large"]);
    here.fails(here.mark(device.zeros::<f64, 1>([1 << 50])), Memory, &["out of memory"]);
    here.fails(here.mark(Tensor::new([2, 3], vec![0; 5])), Shape, &["[2, 3]", "has 5"]);
    assert_eq!(program.call((five, [5, 1])).unwrap(), 5);
}

/// Such a function sees a caller in nikola, or in Rust's own library.
fn a_function_passed_by_name_is_blamed_on_the_users_line<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let divide = |xs: Vector<B, i32>| here.mark(xs.reduce(1, std::ops::Div::div));
    here.fails(device.compile(divide).unwrap().call(&[0]), DivisionByZero, &[]);
    let whole = here.mark(device.compile(Vector::<B, i32>::argmax));
    here.fails(whole.unwrap().call(&[]), Shape, &["empty"]);
}

/// The passes drop a field that is never read, but not the check that it has the others' shape.
#[test]
fn a_scatter_into_unequal_fields_fails_though_one_is_unused() {
    fn check<B: Target>(device: &Device<B>) {
        let here = Mark::default();
        let program = |kept: Vector<B, i64>, unused: Vector<B, i64>, at: Vector<B, i64>| {
            here.mark(kept.zip(unused)).scatter(at, at.zip(at)).unzip().0
        };
        let program = device.compile(program).unwrap();
        here.fails(program.call(&[0; 3], &[0; 2], &[2]), Shape, &["[3] and [2]"]);
        assert_eq!(program.call(&[0; 3], &[0; 3], &[2]).unwrap(), [0, 0, 2]);
    }
    check(&Interp::new().unwrap());
    check(&crate::devices::cpu());
}
