//! The names that CUDA's headers take, which nvcc includes in every file.

use nikola_lang::{Error, ErrorKind, Result};

/// Each also has a form that ends in `f`.
const MATH: &str = "cospi cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv fdivide norm norm3d \
    norm4d normcdf normcdfinv rcbrt rhypot rnorm rnorm3d rnorm4d rsqrt sincospi sinpi";
const OTHERS: &str = "CUuuid blockDim blockIdx clock64 dim3 gridDim libraryPropertyType llmax \
    llmin max min std threadIdx ullmax ullmin umax umin warpSize";
/// The elements of its vector types, such as `uint4`.
const ELEMENTS: &str = "char short int long longlong float double";

fn is_taken(name: &str) -> bool {
    let is_in = |list: &str, name| list.split(' ').any(|word| word == name);
    let vector = name.trim_end_matches("_16a").trim_end_matches("_32a");
    let element = vector.strip_suffix(['1', '2', '3', '4']);
    is_in(OTHERS, name)
        || is_in(MATH, name.strip_suffix('f').unwrap_or(name))
        || is_in(MATH, name)
        || element.is_some_and(|element| is_in(ELEMENTS, element.trim_start_matches('u')))
        || name.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

pub fn check(name: &str) -> Result<()> {
    if !is_taken(name) {
        return Ok(());
    }
    let message = format!("an exported program cannot be called {name:?}: CUDA has that name");
    Err(Error::new(ErrorKind::Program, message))
}
