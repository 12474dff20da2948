//! The text of a cache's shape.

use nikola_core::cpu::replay::Geometry;

#[test]
fn a_geometry_is_read_as_people_write_it() {
    for text in ["4MB,8,64", "4194304,8,64", "4096k,8,64B", " 4 MiB, 8, 64 ", "4m,8,64"] {
        assert_eq!(text.parse::<Geometry>().unwrap(), Geometry::default(), "{text}");
    }
    let cache: Geometry = "1.25MB,10,128".parse().unwrap();
    assert_eq!(
        [cache.bytes(), cache.ways(), cache.line(), cache.sets()],
        [1_310_720, 10, 128, 1024]
    );
    assert_eq!(cache.to_string(), "1280KB,10,128");
}

#[test]
fn a_bad_geometry_is_refused_with_its_fault() {
    for (text, fault) in [
        ("", "SIZE,WAYS,LINE"),
        ("4MB", "SIZE,WAYS,LINE"),
        ("1,5MB,8,64", "SIZE,WAYS,LINE"),
        ("4XB,8,64", "a size is a whole number of bytes, such as 32KB or 1.5MB, not \"4XB\""),
        ("-4MB,8,64", "a size is"),
        ("0.1KB,1,4", "a size is"),
        ("inf,8,64", "a size is"),
        ("4é,8,64", "a size is"),
        ("4MB,eight,64", "the ways are a whole number, such as 8, not \"eight\""),
        ("4MB,0,64", "1 to 1024 ways, not 0"),
        ("4MB,65536,64", "1 to 1024 ways, not 65536"),
        ("4MB,8,48", "a power of two from 4 to 4096 bytes, not 48"),
        ("4MB,8,0", "a power of two"),
        ("4MB,8,", "a line is a whole number"),
        ("0,8,64", "0B is not a whole number of sets"),
        ("4,8,64", "4B is not a whole number of sets, each 8 way(s) of 64 bytes; 512B is"),
        ("32KB,12,64", "; 33024B is"),
        ("2GB,8,64", "the limit is 1GB, not 2GB"),
        ("1e30,8,64", "the limit is 1GB"),
    ] {
        let error = text.parse::<Geometry>().unwrap_err().to_string();
        assert!(error.contains(fault), "{text}: {error}");
    }
}
