//! However a function is reached, it gives the same bits.

use crate::functions::{Kernel, assert_same, chosen, named};
use crate::inputs::{samples, special};
use crate::measure::Real;
use nikola::prelude::*;

fn passes_keep_the_bits<T: Real>() {
    let interp = || Interp::new().unwrap();
    for function in chosen() {
        let mut inputs = samples::<T>(function, 500, 1);
        inputs.extend(special::<T>().into_iter().map(|x| (x, x)));
        let run = |device| Kernel::new(&device, function).run_pairs(&inputs);
        let plain = run(interp().unoptimised());
        assert_same(function.name, &inputs, &plain, &run(interp()));
        assert_same(function.name, &inputs, &plain, &run(interp().with_math(Math::Fast)));
    }
}

#[test]
fn neither_the_passes_nor_fast_math_change_a_result() {
    passes_keep_the_bits::<f32>();
    passes_keep_the_bits::<f64>();
}

fn cuda_gives_the_bits<T: Real>() {
    for function in chosen() {
        let mut inputs = samples::<T>(function, 2000, 1);
        inputs.extend(special::<T>().into_iter().map(|x| (x, x)));
        let wanted = Kernel::new(&Interp::new().unwrap(), function).run_pairs(&inputs);
        let found = Kernel::new(&Cuda::new().unwrap(), function).run_pairs(&inputs);
        assert_same(function.name, &inputs, &wanted, &found);
    }
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn cuda_gives_the_interpreters_bits() {
    cuda_gives_the_bits::<f32>();
    cuda_gives_the_bits::<f64>();
}

/// What the plain kernel of the function gives.
fn expected(name: &str, x: f64, y: f64) -> f64 {
    Kernel::new(&Interp::new().unwrap(), named(name)).run(&[x], &[y])[0]
}

#[test]
fn methods_work_on_whole_arrays_with_any_kind_of_operand() {
    let program = |xs: Vector<Cpu, f64>, y: Exp<Cpu, f64>| {
        let (sin, cos) = xs.sin_cos();
        (sin, cos, xs.powf(y), xs.log(10.0), xs.atan2(-xs))
    };
    let xs = vec![0.3, 1000.0, 1e300, -2.0, 0.0];
    let (sin, cos, powf, log, atan2) =
        Cpu::new().unwrap().compile(program).unwrap().call(&xs, -1.5).unwrap();
    for (i, &x) in xs.iter().enumerate() {
        let rows = [
            ("sin", 0.0, sin[i]),
            ("cos", 0.0, cos[i]),
            ("powf", -1.5, powf[i]),
            ("log", 10.0, log[i]),
            ("atan2", -x, atan2[i]),
        ];
        for (name, y, result) in rows {
            assert_same(name, &[(x, y)], &[result], &[expected(name, x, y)]);
        }
    }
}

#[test]
fn scalars_and_constants_give_what_arrays_give() {
    let program = |x: Exp<Cpu, f64>| (x.tan(), lit::<Cpu, f64>(1e22).tan(), x.hypot(1e200));
    let results = Cpu::new().unwrap().compile(program).unwrap().call(1e22).unwrap();
    let tan = expected("tan", 1e22, 0.0);
    assert_eq!(results, (tan, tan, expected("hypot", 1e22, 1e200)));
}

#[cfg(feature = "num-traits_0_2")]
#[test]
fn generic_code_reaches_powf_through_num_traits() {
    fn tower<T: Copy + num_traits::Pow<T, Output = T> + num_traits::Pow<f64, Output = T>>(
        x: T,
    ) -> T {
        x.pow(x).pow(2.0)
    }
    let staged = Cpu::new().unwrap().compile(tower::<Exp<Cpu, f64>>).unwrap();
    assert_eq!(staged.call(3.0).unwrap(), tower(3.0));
}
