//! The names and settings of an export, and its files.

use crate::common::exported::{Cc, output_of};
use nikola::prelude::*;
use nikola::{ErrorKind, Export};
use std::fs;
use tempfile::TempDir;

fn scale(a: Exp<Cpu, f32>, x: Vector<Cpu, f32>) -> Vector<Cpu, f32> {
    x * a
}

fn assert_refused(export: Export, words: &str) {
    let (error, line) = (export.c(scale).unwrap_err(), line!());
    assert_eq!((error.file(), error.line()), (Some(file!()), Some(line)), "{error}");
    assert!(error.message().contains(words), "{error}");
}

#[test]
fn a_name_that_c_cannot_take_is_refused_at_the_users_line() {
    let anywhere = [
        (&["", "2x", "_x", "a b", "../x", "é", "x(){}", "x\n", "x\0"][..], "ASCII letter"),
        (&["int", "restrict", "class", "and", "errno", "linux", "I"], "keyword or a macro"),
        (&["a__b", "size_t"], "reserves"),
        (&["NULL", "INT8_MAX"], "capitals"),
        (&["nk_main", "Nikola_x"], "nikola keeps"),
        (&[&"x".repeat(129)], "longer"),
    ];
    for (names, words) in anywhere {
        for &name in names {
            assert_refused(Export::new(name), words);
            assert_refused(Export::new("f").with_parameters(["a", name]), words);
            assert_refused(Export::new("f").with_results([name]), words);
        }
    }
    for name in ["main", "exp", "fmaf", "free", "memcpy", "index", "stdint", "omp_set_lock"] {
        assert_refused(Export::new(name), "C library");
    }
    for name in ["f32", "vu8", "loose_vi16", "kernel_0", "part_12"] {
        assert_refused(Export::new(name), "generated code");
    }
    assert_refused(Export::new("scale_free"), "`_free`");
    for names in [["x", "x"], ["x_length", "x"], ["context", "x"], ["result0", "x"]] {
        assert_refused(Export::new("f").with_parameters(names), "another of that name");
    }
    assert_refused(Export::new("f").with_parameters(["a"]), "needs 2, for (f32, f32[])");
    assert_refused(Export::new("f").with_results(["y", "z"]), "needs 1");
    assert_refused(Export::new("f").with_vector_bytes(24), "not 24");
}

/// The generated code has variables, fields and types of these names. The second program takes and
/// gives nothing.
#[test]
fn a_name_that_is_accepted_builds() {
    let folder = TempDir::new().unwrap();
    let export = Export::new("w").with_parameters(["f32", "free"]).with_results(["w"]);
    export.c(scale).unwrap().write_to(folder.path()).unwrap();
    Export::new("shared").c(|| [] as [Ix<Cpu>; 0]).unwrap().write_to(folder.path()).unwrap();
    output_of(Cc::PLAIN.start(folder.path()).args(["-fsyntax-only", "w.c", "shared.c"]));
}

#[test]
fn a_header_of_another_interface_is_refused() {
    let folder = TempDir::new().unwrap();
    Export::new("scale").c(scale).unwrap().write_to(folder.path()).unwrap();
    let flags = ["-fsyntax-only", "-DNIKOLA_INTERFACE=2", "scale.h"];
    let said = Cc::PLAIN.start(folder.path()).args(flags).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("whose types differ"));
}

#[test]
fn files_are_written_once_and_a_failure_to_write_is_an_error() {
    let (parent, export) = (TempDir::new().unwrap(), || Export::new("scale").c(scale).unwrap());
    let (folder, age) = (parent.path().join("new folder/deeper"), std::time::UNIX_EPOCH);
    export().write_to(&folder).unwrap();
    assert_eq!(fs::read_to_string(folder.join("scale.h")).unwrap(), export().header());
    let source = folder.join("scale.c");
    assert_eq!(fs::read_to_string(&source).unwrap(), export().source());

    fs::File::open(&source).unwrap().set_modified(age).unwrap();
    export().write_to(&folder).unwrap();
    assert_eq!(fs::metadata(&source).unwrap().modified().unwrap(), age);

    let error = export().write_to(&source).unwrap_err();
    assert_eq!((error.kind(), error.file()), (ErrorKind::Io, Some(file!())), "{error}");
}
