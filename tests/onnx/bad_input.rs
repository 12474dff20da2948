//! Models and inputs that are wrong.

use crate::common::is_soak;
use crate::{cases_of, graphs};
use nikola::onnx::Model;
use nikola::{AnyArray, AnyTarget, ErrorKind, Interp};
use std::fs;
use std::panic::catch_unwind;

#[test]
#[ignore = "needs onnx"]
fn each_mistake_is_named() {
    for (name, case) in cases_of("mistakes.py", &[]) {
        // Only a call can differ between targets.
        for target in &["interp", "cpu"][..=case.calls.len()] {
            let outcome = Model::open(&case.model).and_then(|model| {
                let compiled = AnyTarget::named(target)?.compile_model(&model)?;
                case.calls.iter().try_for_each(|call| compiled.call(&call.named()).map(drop))
            });
            let said = outcome.expect_err(&name).to_string();
            for words in case.facts["words"].as_array().unwrap() {
                assert!(said.contains(words.as_str().unwrap()), "{name} on {target}: {said}");
            }
        }
    }
}

fn small_files() -> Vec<Vec<u8>> {
    let files = graphs::CASES.iter().take(40).map(|(_, case)| fs::read(&case.model).unwrap());
    files.filter(|bytes| bytes.len() < 4000).collect()
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn a_file_that_is_cut_anywhere_is_refused() {
    let bytes = &small_files()[0];
    Model::from_bytes(&bytes[..]).unwrap();
    for length in 0..bytes.len() {
        let said = Model::from_bytes(&bytes[..length]).unwrap_err().to_string();
        assert!(said.contains("cut short"), "at {length}: {said}");
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn a_damaged_file_compiles_or_is_refused() {
    let (files, mut compiled) = (small_files(), 0);
    let seeds = if is_soak() { 300_000 } else { 3000 };
    for seed in 0..seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = rng.choice(&files).unwrap().clone();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(..bytes.len());
            bytes[at] = [rng.u8(..), rng.u8(..8), bytes[rng.usize(..bytes.len())]][rng.usize(..3)];
        }
        let compile = || Interp::new()?.compile_model(&Model::from_bytes(bytes)?).map(drop);
        match catch_unwind(compile).unwrap_or_else(|_| panic!("seed {seed}")) {
            Ok(()) => compiled += 1,
            Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "seed {seed}: {error}"),
        }
    }
    assert!(compiled > seeds / 20 && compiled < seeds * 9 / 10, "{compiled}");
}

#[test]
fn what_is_no_model_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("text.onnx"), "version 1\nsize 90387606\n").unwrap();
    for (name, kind, words) in [
        ("text.onnx", ErrorKind::Malformed, "no ONNX model"),
        ("absent.onnx", ErrorKind::Io, "cannot read"),
        ("", ErrorKind::Io, "not a file"),
    ] {
        let path = folder.path().join(name);
        let error = Model::open(&path).unwrap_err();
        let said = error.to_string();
        assert_eq!(error.kind(), kind, "{said}");
        assert!(said.contains(words) && said.starts_with(path.to_str().unwrap()), "{said}");
    }
}

#[test]
fn an_array_keeps_its_type_and_shape() {
    let array = AnyArray::new(&[2, 1], &[3i16, -4]).unwrap();
    assert_eq!((array.element_type(), array.shape()), ("i16", &[2, 1][..]));
    assert_eq!(array.as_slice::<i16>().unwrap(), [3, -4]);
    let error = array.as_slice::<f32>().unwrap_err();
    assert_eq!((error.message(), error.file()), ("the array holds i16, not f32", Some(file!())));
    assert_eq!(AnyArray::new(&[3], &[1u8]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(AnyArray::new(&[1; 7], &[1u8]).unwrap_err().kind(), ErrorKind::Limit);
}
