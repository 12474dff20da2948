use nikola::prelude::*;

#[derive(Clone, Copy, Elem)]
enum Choice {
    Yes,
}

#[derive(Clone, Copy, Elem)]
struct Unnamed(f32, f32);

#[derive(Clone, Copy, Elem)]
struct Empty {}

#[derive(Clone, Copy, Elem)]
struct Borrowed<'a> {
    x: &'a f32,
}

fn main() {}
