const OUTSIDE: i64 = 3;

#[nikola::precompile(cpu)]
mod panics {
    use nikola::cpu::Ix;

    fn tap(k: usize) -> i64 {
        let taps = vec![1, 2, 3];
        taps[k] //~ while tracing `sum`, this panicked: index out of bounds
    }

    pub fn sum(x: Ix) -> Ix {
        (0..4).fold(x, |sum, k| sum + tap(k))
    }
}

#[nikola::precompile(cpu)]
mod escapes_and_never_ends {
    use nikola::{cond, cpu::Ix};

    pub fn leak(x: Ix) -> Ix {
        let leaked = std::cell::Cell::new(x);
        cond(x.gt(0), || { leaked.set(x + 1); x }, || x);
        loop {
            leaked.set(leaked.get() * 2); //~ escaped from the branch
        }
    }
}

#[nikola::precompile(cpu)]
mod never_ends {
    use nikola::cpu::Ix;

    pub fn spin(x: Ix) -> Ix { //~ tracing `spin` did not end within 1 s
        let mut sum = x;
        loop {
            sum = sum + x;
        }
    }
}

#[nikola::precompile(cpu)]
mod recurses {
    use nikola::{cond, cpu::Ix};

    pub fn factorial(n: Ix) -> Ix {
        cond(n.le(1), || n, || n * factorial(n - 1)) //~ nest more than 64 deep
    }
}

#[nikola::precompile(cpu)]
mod overflows {
    use nikola::cpu::Ix;

    pub fn deeper(x: Ix) -> Ix { //~ may recurse without end
        deeper(x) + 1
    }
}

#[nikola::precompile(cpu)]
mod exits {
    pub fn leave() -> nikola::cpu::Ix { //~ ended its process
        std::process::exit(0)
    }
}

#[nikola::precompile(cpu)]
mod looks_up {
    pub fn scale(x: nikola::cpu::Ix) -> nikola::cpu::Ix {
        x * super::OUTSIDE //~ sees only its own items
    }
}

#[nikola::precompile(cpu)]
mod takes_all {
    use super::*; //~ can bring nothing in

    pub fn three() -> nikola::cpu::Ix {
        nikola::lit(OUTSIDE)
    }
}

macro_rules! kernel {
    (|$x:ident| $body:expr) => {
        #[nikola::precompile(cpu)]
        mod has_namesakes {
            pub fn scale(input: nikola::cpu::Ix) -> nikola::cpu::Ix {
                let $x = input;
                let t = input * 10;
                t + $body
            }
        }
    };
}
kernel!(|t| t * 2); //~ written both in a macro and in its arguments

#[nikola::precompile(cpu)]
mod looks_at_the_root {
    pub fn scale(x: nikola::cpu::Ix) -> nikola::cpu::Ix {
        x * crate::OUTSIDE //~ use `nikola::build`
    }
}

#[nikola::precompile(cpu)]
mod includes {
    pub fn length() -> nikola::cpu::Ix {
        nikola::lit(include_str!("main.rs").len() as i64) //~ looks outside the module
    }
}

#[nikola::precompile(cpu)]
mod has_helpers {
    use nikola::prelude::*;

    pub fn any<B: Target,
        T: Num>(x: Exp<B, T>) -> Exp<B, T> { x } //~ generic over its target alone
    pub fn borrows<B: Target>(x: Ix<B>,
        _taps: &[f32]) -> Ix<B> { x } //~ take `pub` from a helper
    pub fn gives_nothing<B: Target>(_: Ix<B>) {} //~ returns a staged value
}

#[nikola::precompile(cpu)]
mod empty {} //~ no `pub fn`

#[nikola::precompile(gpu)] //~ takes `cpu`, `cuda`
mod unknown_target {}

#[nikola::precompile(cpu, math = Loose)] //~ `Exact` or `Fast`
mod unknown_math {}

#[nikola::precompile] //~ name the targets
mod no_target {}

#[nikola::precompile(cpu)]
fn not_a_module() {} //~ goes on a module

fn main() {
    // A module's mistake is told once, and not again where its programs are loaded.
    let cpu = nikola::Cpu::new().unwrap();
    panics::cpu::sum(&cpu).unwrap().call(1).unwrap();
}
