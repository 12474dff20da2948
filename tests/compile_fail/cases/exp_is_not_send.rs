use nikola::prelude::*;

fn send(x: Ix<Cpu>) {
    std::thread::spawn(move || drop(x));
}

fn main() {}
