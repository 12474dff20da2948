//! `--cache`.

use crate::shell::{Shell, USAGE, has};

/// It reads 1,024 lines of each of two arrays, and writes as many.
const SAXPY: &str = "saxpy.nk --shape x=16384 --shape y=16384";

#[test]
fn explain_and_profile_count_each_kernels_misses() {
    let shell = Shell::new();
    for command in ["explain", "profile"] {
        let text = shell.ok(&format!("{command} {SAXPY} --cache"));
        has(&text, "cache 4MB,8,64, LRU");
        let row = text.lines().rfind(|line| line.ends_with("saxpy.nk:5:7")).unwrap();
        assert_eq!(row.split_whitespace().next(), Some("3072"), "{text}");

        let json = shell.json(0, &format!("{command} {SAXPY} --cache 1KB,4,64 --cache=1KB,4,32"));
        for (cache, line_bytes) in [(&json["caches"][0], 64), (&json["caches"][1], 32)] {
            let (kernel, lines) = (&cache["kernels"][0], 65536 / line_bytes);
            let vectors = 65536 / cache["vector_bytes"].as_i64().unwrap();
            assert_eq!(
                [&cache["bytes"], &cache["ways"], &cache["line_bytes"]],
                [1024, 4, line_bytes]
            );
            assert_eq!([&kernel["line"], &kernel["runs"]], [5, 1]);
            assert_eq!([&kernel["reads"], &kernel["writes"]], [2 * vectors, vectors]);
            assert_eq!([&kernel["misses"], &kernel["write_misses"]], [3 * lines, lines]);
            assert_eq!(cache["misses"], kernel["misses"]);
        }
    }
}

#[test]
fn a_models_weights_are_replayed_too() {
    let shell = Shell::new();
    let json = shell.json(0, "explain mlp.onnx mlp_x.npy --cache 64KB,8,4");
    let count = |name: &str| json["caches"][0][name].as_u64().unwrap();
    // A line is one float here, so each that is read from outside is a miss.
    assert!(count("misses") - count("write_misses") > shell.read("mlp_x.npy").len() as u64 / 4);
    has(json["caches"][0]["kernels"][0]["file"].as_str().unwrap(), "mlp.onnx");
}

#[test]
fn a_cache_that_cannot_be_replayed_is_refused() {
    let shell = Shell::new();
    shell.fails(USAGE, "profile saxpy.nk --cache 4MB,8,48", "a power of two");
    shell.fails(USAGE, "explain saxpy.nk --cache 4MB", "SIZE,WAYS,LINE, such as");
    shell.fails(USAGE, "explain saxpy.nk --target interp --cache", "for the target `cpu`");
    shell.fails(USAGE, "explain saxpy.nk --cache", "`--shape x=");
    shell.fails(USAGE, &format!("explain {SAXPY}"), "--cache");
}
