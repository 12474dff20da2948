//! Arrays that stay on the card, and calls that fail.

use crate::cards::{ODD, WEIGHTS, layer, numbers, stalling};
use nikola::prelude::*;
use nikola::{AnyTarget, ErrorKind, Result};

/// The bytes of `ODD` that arrays may take while it holds no constant.
const CAPACITY: usize = 3 * 512 * 72;

/// Sets a row of a flat cache.
fn append<B: Target>(cache: Vector<B, i32>, p: Ix<B>, row: Vector<B, i32>) -> Vector<B, i32> {
    cache.scatter(iota(row.len()) + p * row.len(), row)
}

/// Results that lie where an argument does, where each other do, and in new room.
fn shuffle<B: Target>(a: Vector<B, i32>, b: Vector<B, i32>) -> [Vector<B, i32>; 4] {
    let next = a + 1;
    [b, a, next, next]
}

#[test]
#[ignore = "needs Verilator"]
fn update_changes_a_cache_where_it_lies() -> Result<()> {
    let device = stalling(ODD);
    let (append, mut cache) = (device.compile(append)?, device.zeros::<i32, 1>([8000])?);
    let mut wanted = vec![0; 8000];
    for p in [0, 399, 7] {
        let row = numbers(20 + p).split_off(p);
        append.update(&mut cache, p as i64, &row)?;
        wanted[20 * p..][..20].copy_from_slice(&row);
        let job = append.last_job().unwrap();
        assert_eq!(job.host_bytes(), 20 * 4, "only the row crosses");
        let lines: u64 = job.lines_read().iter().chain(job.lines_written()).sum();
        assert!((2..100).contains(&lines), "the cache has 500 lines, and {lines} moved");
    }
    assert_eq!(cache.download()?, wanted);
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn a_call_leaves_its_buffers_as_they_were_even_if_it_fails() -> Result<()> {
    let device = stalling(ODD);
    let (append, xs) = (device.compile(append)?, numbers(50));
    let cache = device.upload(&xs)?;
    assert_eq!(append.call(&cache, 1, &[7, 8])?[..5], [xs[0], xs[1], 7, 8, xs[4]]);
    let error = append.call(&cache, 1, &[9; 26]).unwrap_err();
    assert_eq!(error.message(), "index 50 is out of range for an array of length 50");
    assert_eq!(append.call_resident(&cache, 0, &cache)?.download()?, xs);
    let mut other = device.zeros([50])?;
    append.call_into(&cache, 49, &[-1], &mut other)?;
    assert_eq!(other.download()?, [&xs[..49], &[-1]].concat());
    assert_eq!(append.profile(&cache, 0, &[5])?.kernels().len(), 1);
    assert_eq!(cache.download()?, xs);

    let mut on_host = xs.clone();
    append.update(&mut on_host, 0, &[3])?;
    assert_eq!(on_host, [&[3], &xs[1..]].concat());
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn results_that_lie_together_become_buffers_of_their_own() -> Result<()> {
    let device = stalling(ODD);
    let (shuffle, append) = (device.compile(shuffle)?, device.compile(append)?);
    let (a, b) = (device.upload(&[1, 2, 3])?, [4, 5]);
    let mut results = shuffle.call_resident(&a, &b)?;
    for (number, result) in (10..).zip(&mut results) {
        append.update(result, 0, &[number])?;
    }
    let found = results.each_ref().map(|result| result.download().unwrap());
    assert_eq!(found, [&[10, 5][..], &[11, 2, 3], &[12, 3, 4], &[13, 3, 4]]);
    assert_eq!(a.download()?, [1, 2, 3]);

    // Storage of rank 1 may be longer than its result, but not shorter.
    assert_eq!(shuffle.call_into(&[7], &b, results.each_mut())?, [[2], [1], [1], [1]]);
    let found = results.each_ref().map(|result| result.download().unwrap());
    assert_eq!(found, [&[4, 5][..], &[7, 2, 3], &[8, 3, 4], &[8, 3, 4]]);
    let error = shuffle.call_into(&[7], &a, results.each_mut()).unwrap_err();
    assert_eq!(error.message(), "the result has shape [3], but its storage has shape [2]");
    let none: [i32; 0] = [];
    assert!(shuffle.call_resident(&none, &none)?.iter().all(|result| result.shape() == [0]));
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn programs_with_other_constants_share_a_card_from_many_threads() -> Result<()> {
    let device = stalling(ODD);
    let (kernel, append) = (device.compile(layer)?, device.compile(append)?);
    let judge = Interp::new()?.compile(layer)?;
    let steps = |seed: i32| -> Result<()> {
        let mut wanted = numbers(WEIGHTS[1]);
        let (mut x, keys) = (device.upload(&wanted)?, [4999, 0, seed as u16]);
        for p in [3, 66] {
            append.update(&mut x, p, &[seed])?;
            wanted[p as usize] = seed;
            let (y, found) = kernel.call_resident(&x, &keys)?;
            assert_eq!((y.download()?, found.download()?), judge.call(&wanted, &keys)?);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        [1, 2].map(|seed| scope.spawn(move || steps(seed))).map(|thread| thread.join().unwrap())
    })
    .into_iter()
    .collect()
}

#[test]
#[ignore = "needs Verilator"]
fn what_does_not_fit_is_an_error_with_the_sizes() -> Result<()> {
    let device = stalling(ODD);
    let (shuffle, kernel) = (device.compile(shuffle)?, device.compile(layer)?);
    let refusal = |error: nikola::Error, sizes: &[usize]| {
        let words = error.message().split(|c: char| !c.is_ascii_digit());
        let named: Vec<usize> = words.filter_map(|word| word.parse().ok()).collect();
        assert!(sizes.iter().all(|size| named.contains(size)), "{sizes:?} in {error}");
        assert_eq!((error.kind(), error.file()), (ErrorKind::Memory, Some(file!())));
    };
    refusal(shuffle.call(&numbers(30_000), &[0]).unwrap_err(), &[120_000, CAPACITY]);
    // The argument fits, and the kernel finds that the result does not.
    refusal(shuffle.call(&numbers(16_000), &[0]).unwrap_err(), &[CAPACITY]);

    let (x, large) = (numbers(WEIGHTS[1]), device.zeros::<i32, 1>([20_000])?);
    refusal(kernel.call(&x, &[0]).unwrap_err(), &[80_000]);
    drop(large);
    assert_eq!(kernel.call(&x, &[0])?.1, numbers(1));
    // The constants give way to a buffer, and come back for the next job.
    drop(device.zeros::<u8, 1>([CAPACITY])?);
    assert_eq!(kernel.call(&x, &[0])?.1, numbers(1));
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn a_job_gets_the_room_that_lies_between_buffers() -> Result<()> {
    let device = stalling(ODD);
    let (shuffle, xs) = (device.compile(shuffle)?, device.upload(&numbers(1000))?);
    // Each has 27 lines, and these fill the card but for 45.
    let pieces =
        |count| (0..count).map(|_| device.upload(&numbers(432)).unwrap()).collect::<Vec<_>>();
    let every_other = |pieces: Vec<_>| pieces.into_iter().skip(1).step_by(2).collect::<Vec<_>>();
    let mut kept = every_other(pieces(60));
    let [b, _, next, _] = shuffle.call(&xs, &kept[0])?;
    assert_eq!((b, next), (numbers(432), numbers(1000).iter().map(|x| x + 1).collect()));

    // So does a buffer.
    kept.extend(every_other(pieces(30)));
    assert_eq!(device.upload(&numbers(5000))?.download()?, numbers(5000));
    assert!(kept.iter().all(|piece| piece.download().unwrap() == numbers(432)));
    Ok(())
}

#[test]
fn buffers_fill_a_card_and_belong_to_it() -> Result<()> {
    let (device, hits) = (stalling(ODD), [(true, -1.5f64), (false, 2.0)]);
    assert_eq!(device.upload(&device.upload(&hits)?)?.download()?, hits);
    let half = device.zeros::<u8, 1>([CAPACITY / 2])?;
    let error = device.zeros::<u8, 1>([CAPACITY / 2 + 1]).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Memory, Some(line!() - 1)));
    assert_eq!(
        error.message(),
        "out of memory: an array of 55297 bytes does not fit the card, which has 110592 bytes \
         beside the weights, and 55296 of those are taken"
    );
    assert_eq!(device.clone().with_lanes(2).upload(&half)?.download()?, vec![0; CAPACITY / 2]);
    assert_eq!(device.zeros::<f64, 1>([1 << 61]).unwrap_err().kind(), ErrorKind::Memory);

    let buffer = device.into_any().upload(&[1, 2])?;
    for other in [stalling(ODD).into_any(), Interp::new()?.into_any()] {
        let error = other.compile(|xs: Vector<AnyTarget, i32>| xs + 1)?.call(&buffer).unwrap_err();
        assert!(error.message().starts_with("the buffer is on card "), "{error}");
    }
    Ok(())
}
