use nikola::prelude::*;

#[derive(Clone, Copy, Elem)]
struct Parcel {
    weight: f32,
    len: usize,
}

fn main() {}
