//! Every way to pass data to a program, and to receive what it gives.

use crate::expect::{Mark, assert_same};
use nikola::prelude::*;
use nikola::{Buffer, ErrorKind};

on_every_target!(
    arrays_come_in_every_form,
    a_vec_is_resized,
    fixed_storage_must_be_large_enough,
    elements_with_fields_go_to_every_storage,
    buffers_stay_resident,
    results_that_share_storage_are_each_delivered,
    a_program_has_from_none_to_twelve_parameters,
    ranks_go_up_to_six,
);
on_every_width!(nothing_is_written_outside_the_result);

fn double<B: Target, const R: usize>(xs: Exp<B, Array<i32, R>>) -> Exp<B, Array<i32, R>> {
    xs * 2
}

fn arrays_come_in_every_form<B: Target>(device: &Device<B>) {
    let (vector, xs) = (device.compile(double::<B, 1>).unwrap(), vec![1, 2, 3]);
    assert_eq!(vector.call(&xs).unwrap(), [2, 4, 6]);
    assert_eq!(vector.call(&xs[1..]).unwrap(), [4, 6]);
    assert_eq!(vector.call(&[5]).unwrap(), [10]);
    assert_eq!(vector.call(&xs[..0]).unwrap(), []);
    assert_eq!(vector.call(&Tensor::new([3], xs.clone()).unwrap()).unwrap(), [2, 4, 6]);

    let matrix = device.compile(double::<B, 2>).unwrap();
    let doubled = matrix.call((&[1, 2, 3, 4, 5, 6][..], [2, 3])).unwrap();
    assert_eq!((doubled.shape(), doubled[[1, 0]]), ([2, 3], 8));
    assert_eq!(matrix.call(&doubled).unwrap().into_vec(), [4, 8, 12, 16, 20, 24]);
    assert_eq!(matrix.call((&xs[..0], [7, 0])).unwrap().shape(), [7, 0]);
}

fn a_vec_is_resized<B: Target>(device: &Device<B>) {
    let program = device.compile(|n: Ix<B>| iota(n)).unwrap();
    let mut out = Vec::new();
    for n in [5, 2, 5, 0, 1000, 3] {
        let (place, capacity) = (out.as_ptr(), out.capacity());
        assert_eq!(program.call_into(n, &mut out).unwrap(), [n as usize]);
        assert_same(&out, 0..n);
        assert!(n as usize > capacity || out.as_ptr() == place, "its room was not used");
    }
    assert!(program.call_into(-1, &mut out).is_err());
    program.call_into(4, &mut out).unwrap();
    assert_eq!(out, [0, 1, 2, 3]);
}

fn fixed_storage_must_be_large_enough<B: Target>(device: &Device<B>) {
    let (here, vector) = (Mark::default(), device.compile(double::<B, 1>).unwrap());
    let mut room = [9; 4];
    assert_eq!(vector.call_into(&[1, 2], &mut room).unwrap(), [2]);
    assert_eq!(room, [2, 4, 9, 9]);
    let outcome = here.mark(vector.call_into(&[1, 2, 3], &mut room[..2]));
    here.fails(outcome, ErrorKind::Shape, &["[3]", "[2]"]);
    assert_eq!(room[2..], [9, 9]);

    let (matrix, xs) = (device.compile(double::<B, 2>).unwrap(), (&[1, 2, 3, 4][..], [1, 4]));
    assert_eq!(matrix.call_into(xs, (&mut room[..], [1, 4])).unwrap(), [1, 4]);
    assert_eq!(room, [2, 4, 6, 8]);
    let mut square = Tensor::new([2, 2], vec![0; 4]).unwrap();
    let outcome = here.mark(matrix.call_into(xs, &mut square));
    here.fails(outcome, ErrorKind::Shape, &["[1, 4]", "[2, 2]"]);
    let outcome = here.mark(matrix.call_into(xs, (&mut room[..3], [1, 4])));
    here.fails(outcome, ErrorKind::Shape, &["[1, 4]", "has 3"]);
    matrix.call_into((xs.0, [2, 2]), &mut square).unwrap();
    assert_eq!(square.as_slice(), [2, 4, 6, 8]);
}

/// At every alignment, and at a size where stores may bypass the cache.
fn nothing_is_written_outside_the_result<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, u8>| (xs + 1, xs.cast::<f32>());
    let program = device.compile(program).unwrap();
    let xs: Vec<u8> = (0..70_100).map(|i| (i % 251) as u8).collect();
    let short = (0..70).map(|len| (len % 17, len));
    for (skip, len) in short.chain([(1, 1025), (3, 70_001)]) {
        let (mut bytes, mut floats) = (vec![255; skip + len + 64], vec![-1.0; skip + len + 64]);
        let input = &xs[skip..][..len];
        program.call_into(input, (&mut bytes[skip..], &mut floats[skip..])).unwrap();
        let own = |i: usize| i.checked_sub(skip).and_then(|i| input.get(i));
        assert!(
            bytes.iter().enumerate().all(|(i, &b)| b == own(i).map_or(255, |x| x + 1)),
            "{len}"
        );
        assert!(floats.iter().enumerate().all(|(i, &f)| f == own(i).map_or(-1.0, |&x| x.into())));
    }
}

fn elements_with_fields_go_to_every_storage<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, (u8, f64)>| (xs.map(|(a, b)| (b, a)), (xs.len(), lit(true)));
    let (program, xs) = (device.compile(program).unwrap(), [(1, 0.5), (2, 1.5)]);
    let (mut slice, mut vec, mut summary) = ([(9.0, 9); 3], vec![(7.0, 7); 5], (0, false));
    program.call_into(&xs, (&mut slice[..], &mut summary)).unwrap();
    assert_eq!((slice, summary), ([(0.5, 1), (1.5, 2), (9.0, 9)], (2, true)));
    let (mut len, mut flag) = (0, false);
    program.call_into(&xs[..1], (&mut vec, (&mut len, &mut flag))).unwrap();
    assert_eq!((vec, len, flag), (vec![(0.5, 1)], 1, true));
    let mut buffer = device.zeros([3]).unwrap();
    program.call_into(&device.upload(&xs).unwrap(), (&mut buffer, &mut summary)).unwrap();
    assert_eq!(buffer.download().unwrap(), [(0.5, 1), (1.5, 2), (0.0, 0)]);
}

fn buffers_stay_resident<B: Target>(device: &Device<B>) {
    let (here, program) = (Mark::default(), device.compile(double::<B, 2>).unwrap());
    let first = device.upload((&[1, 2, 3, 4, 5, 6][..], [3, 2])).unwrap();
    let second: Buffer<B, i32, 2> = program.call_resident(&first).unwrap();
    let mut third = device.zeros([3, 2]).unwrap();
    assert_eq!(third.download().unwrap().as_slice(), [0; 6]);
    program.call_into(&second, &mut third).unwrap();
    assert_eq!(third.download().unwrap(), Tensor::new([3, 2], vec![4, 8, 12, 16, 20, 24]).unwrap());
    assert_eq!((second.shape(), first.download().unwrap()[[2, 1]]), ([3, 2], 6));

    let mut wrong = device.zeros([2, 3]).unwrap();
    let outcome = here.mark(program.call_into(&first, &mut wrong));
    here.fails(outcome, ErrorKind::Shape, &["[3, 2]", "[2, 3]"]);
}

fn results_that_share_storage_are_each_delivered<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>| {
        let ys = xs + 1;
        ([xs, xs, ys, ys], ys.at(0), ys.at(0), lit::<B, _>(5u8))
    };
    let program = device.compile(program).unwrap();
    let wanted = [vec![1, 2], vec![1, 2], vec![2, 3], vec![2, 3]];
    assert_eq!(program.call(&[1, 2]).unwrap(), (wanted.clone(), 2, 2, 5));
    let (resident, ..) = program.call_resident(&vec![1, 2]).unwrap();
    assert_eq!(resident.map(|buffer| buffer.download().unwrap()), wanted);
    let (mut outs, mut a, mut b, mut c) = ([vec![], vec![0; 9], vec![0; 2], vec![]], 0, 0, 0);
    program.call_into(&[1, 2], (outs.each_mut(), &mut a, &mut b, &mut c)).unwrap();
    assert_eq!((outs, a, b, c), (wanted, 2, 2, 5));
}

fn a_program_has_from_none_to_twelve_parameters<B: Target>(device: &Device<B>) {
    assert_eq!(device.compile(|| iota::<B>(3)).unwrap().call().unwrap(), [0, 1, 2]);

    macro_rules! reversed {
        ($($name:ident: $T:ty),* => $result:expr) => { |$($name: Exp<B, $T>),*| $result };
    }
    let program = reversed!(
        a: bool, b: i8, c: i16, d: i32, e: i64, f: u8, g: u16, h: u32, i: u64, j: f32, k: f64,
        l: Array<bool, 1> => (l, k, j, i, h, g, f, e, d, c, b, a)
    );
    let found = device.compile(program).unwrap().call(
        true,
        -1,
        -2,
        -3,
        i64::MIN,
        255,
        65535,
        u32::MAX,
        u64::MAX,
        0.1,
        0.2,
        &[false, true],
    );
    let wanted =
        (vec![false, true], 0.2, 0.1, u64::MAX, u32::MAX, 65535, 255, i64::MIN, -3, -2, -1, true);
    assert_eq!(found.unwrap(), wanted);
}

fn ranks_go_up_to_six<B: Target>(device: &Device<B>) {
    let program = |five: Exp<B, Array<i32, 5>>| {
        let (a, b, c, d, e) = five.shape();
        let six = generate((e, d, 2, c, b, a), |(e, d, k, c, b, a)| five.at((a, b, c, d, e)) << k);
        (six, five.len(), six.fold(lit(0), |hash: Exp<B, i32>, x| hash * 31 + x))
    };
    let five = Tensor::new([2, 3, 1, 4, 5], (0..120).collect()).unwrap();
    let (six, len, hash) = device.compile(program).unwrap().call(&five).unwrap();
    assert_eq!((six.shape(), len), ([5, 4, 2, 1, 3, 2], 120));
    for (e, d, k, c, b, a) in ndarray::indices([5, 4, 2, 1, 3, 2]) {
        assert_eq!(six[[e, d, k, c, b, a]], five[[a, b, c, d, e]] << k);
    }
    let plain = six.as_slice().iter().fold(0i32, |hash, &x| hash.wrapping_mul(31).wrapping_add(x));
    assert_eq!(hash, plain);
}

#[test]
#[should_panic(expected = "index [0, 3] is out of range for shape [2, 3]")]
fn a_tensor_checks_each_axis() {
    let _ = Tensor::new([2, 3], vec![0; 6]).unwrap()[[0, 3]];
}
