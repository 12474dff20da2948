//! Reading and writing NumPy's files, good and bad.

use crate::shell::{BAD_INPUT, Shell, has};
use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use std::io::Write;

const TYPES: &str = "int8: i8[][][], int16: i16[][][], int32: i32[][][], int64: i64[][][], \
    uint8: u8[][][], uint16: u16[][][], uint32: u32[][][], uint64: u64[][][], \
    float32: f32[][][], float64: f64[][][], bool: bool[][][]";

fn identity_of(params: &str) -> String {
    let names: Vec<_> = params.split(", ").map(|param| param.split_once(':').unwrap().0).collect();
    format!("nikola 1 fn({params}) {{ return {} }}", names.join(", "))
}

fn npy(dictionary: &str, data: &[u8]) -> Vec<u8> {
    let length = (dictionary.len() as u16).to_le_bytes();
    [&b"\x93NUMPY\x01\x00"[..], &length, dictionary.as_bytes(), data].concat()
}

fn floats(shape: &str, data: &[u8]) -> Vec<u8> {
    npy(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}\n"), data)
}

/// An archive with the one array `x`, whose directory says that it has `claimed` bytes.
fn npz(member: &[u8], claimed: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut zip = ZipArchiveWriter::new(&mut bytes);
    let file = zip.new_file("x.npy").compression_method(CompressionMethod::DEFLATE);
    let (mut entry, settings) = file.start().unwrap();
    let mut writer = settings.wrap(DeflateEncoder::new(&mut entry, Compression::fast()));
    writer.write_all(member).unwrap();
    let (encoder, sums) = writer.finish().unwrap();
    encoder.finish().unwrap();
    entry.finish(sums).unwrap();
    zip.finish().unwrap();
    let directory = bytes.windows(4).rposition(|four| four == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&claimed.to_le_bytes());
    bytes
}

#[test]
fn each_layout_is_read_and_then_written_as_numpy_writes_it() {
    let shell = Shell::new();
    let elements = &shell.read("plain.npy")[128..];
    let old = "{\"shape\": (2L, 3L, 4L), \"descr\": \"<f4\", \"fortran_order\": False}";
    shell.write("python_2.npy", npy(old, elements));
    for name in ["plain", "fortran", "big_endian", "version_3", "python_2"] {
        shell.ok(&format!("run identity.nk {name}.npy -t interp -o out.npy"));
        assert_eq!(shell.read("out.npy"), shell.read("plain.npy"), "{name}");
    }
    shell.script("cat fortran.npy | nikola run identity.nk /dev/stdin -t interp -o piped.npy");
    assert_eq!(shell.read("piped.npy"), shell.read("plain.npy"));

    shell.write("two.nk", identity_of("a: f32, b: f32[][][]"));
    shell.ok("run two.nk scalar.npy empty.npy -t interp -o out/");
    assert_eq!(shell.read("out/result0.npy"), shell.read("scalar.npy"));
    assert_eq!(shell.read("out/result1.npy"), shell.read("empty.npy"));
}

#[test]
fn each_type_comes_from_an_archive_in_either_order() {
    let shell = Shell::new();
    shell.write("types.nk", identity_of(TYPES));
    let stored = shell.read("stored.npz");
    for archive in ["stored", "deflated"] {
        shell.ok(&format!("run types.nk {archive}.npz -t interp -o {archive}/"));
        let mut rest = &stored[..];
        // NumPy stored them in this order, each as a whole file.
        for number in 0..11 {
            let file = shell.read(&format!("{archive}/result{number}.npy"));
            let at = rest.windows(file.len()).position(|part| part == file);
            rest = &rest[at.unwrap_or_else(|| panic!("{archive}, {number}")) + file.len()..];
        }
    }
}

#[test]
#[ignore = "needs Python with NumPy"]
fn numpy_reads_an_archive_that_is_written() {
    let shell = Shell::new();
    shell.write("types.nk", identity_of(TYPES));
    shell.ok("run types.nk deflated.npz -t interp -o out.npz");
    let compared = shell.script(
        "python -c 'import numpy as np
for a, b in zip(np.load(\"out.npz\").values(), np.load(\"stored.npz\").values(), strict=True):
    print(a.dtype == b.dtype and np.array_equal(a, b))'",
    );
    assert_eq!(compared, "True\n".repeat(11));
}

#[test]
fn a_wrong_type_or_shape_is_named() {
    let shell = Shell::new();
    let advice = "the input `x` (f32[?, ?, ?]) cannot be f64[2, 3, 4]; in NumPy, save it with `.astype(\"float32\")`";
    shell.write("doubles.nk", identity_of("float64: f32[][][]"));
    shell.fails(BAD_INPUT, "run doubles.nk stored.npz", &advice.replace("`x`", "`float64`"));
    shell.fails(
        BAD_INPUT,
        "run identity.nk mlp_x.npy",
        "mlp_x.npy: the input `x` (f32[?, ?, ?]) cannot be f32[3, 66]",
    );
    shell.fails(BAD_INPUT, "run mlp.onnx mlp_y.npy", "`x` (f32[batch, 66]) cannot be f32[3, 4]");
    shell.fails(
        BAD_INPUT,
        "run identity.nk stored.npz",
        "no array for any input (`x`); it has `int8`",
    );
    for (name, why) in [
        ("half", "its dtype is `<f2`"),
        ("complex", "its dtype is `<c8`"),
        ("object", "its dtype is `|O`"),
        ("text", "its dtype is `<U2`"),
        ("records", "its elements are records"),
        ("deep", "it has rank 7"),
    ] {
        shell.write("odd.nk", identity_of(&format!("{name}: f32[]")));
        shell.fails(BAD_INPUT, "run odd.nk odd.npz", &format!("odd.npz: `{name}`: {why}"));
    }
}

#[test]
fn a_file_that_lies_is_refused_in_little_memory() {
    let shell = Shell::new();
    let (huge, small) = (floats("1000, 1000, 500", &[0; 64]), floats("1, 1, 2", &[0; 8]));
    let long = floats("1, 1, 2", &vec![0; 1 << 20]);
    let some = floats("1, 1000, 1000", &[]);
    for (contents, why) in [
        (huge.clone(), "says f32[1000, 1000, 500], which is 2000000000 bytes, and 64 follow it"),
        (long.clone(), "which is 8 bytes, and 1048576 follow it"),
        (floats("4294967296, 4294967296, 2", &[]), "too large to count"),
        (floats("-1, 1, 1", &[]), "no readable `shape`"),
        (npy("{'descr': '<f4', 'shape': ()}", &[0; 4]), "no readable `fortran_order`"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "its header claims 4294967295 bytes"),
        (b"\x93NUMPY\x09\x00".into(), "version 9.0"),
        (b"1.0, 2.0, 3.0\n".into(), "it is not an array"),
        (npz(&huge, huge.len() as u32 + 1_999_999_936), "an archive may expand to 256 MiB"),
        (npz(&long, long.len() as u32), "which is 8 bytes, and 1048576 follow it"),
        (npz(&long, small.len() as u32), "`x`: "),
        (npz(&some, some.len() as u32 + 4_000_000), "`x`: "),
    ] {
        shell.write("bad", contents);
        let said = shell
            .script("ulimit -v 500000; nikola run identity.nk bad -t interp 2>&1 || echo code $?");
        has(&said, why);
        has(&said, "code 3");
    }
}

#[test]
fn a_file_that_is_cut_short_or_damaged_is_refused() {
    let shell = Shell::new();
    shell.write("types.nk", identity_of(TYPES));
    for (program, file, step) in [("identity", "plain.npy", 17), ("types", "deflated.npz", 331)] {
        let whole = shell.read(file);
        for length in (0..whole.len()).step_by(step).chain([whole.len() - 1]) {
            shell.write("cut", &whole[..length]);
            shell.fails(BAD_INPUT, &format!("run {program}.nk cut -t interp"), "cut: ");
        }
    }
    let mut archive = shell.read("stored.npz");
    let elements = archive.windows(4).position(|four| four == [4, 5, 6, 7]).unwrap();
    archive[elements] = 9;
    shell.write("flipped.npz", archive);
    shell.fails(BAD_INPUT, "run types.nk flipped.npz -t interp", "checksum");
}
