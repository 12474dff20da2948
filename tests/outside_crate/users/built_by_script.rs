#![forbid(unsafe_code)]
#![deny(warnings)]

use nikola::prelude::*;

#[derive(Clone, Copy, Elem)]
pub struct Sample {
    level: f32,
}

#[derive(Clone, Copy, Elem)]
pub struct Changed {
    level: f64,
}

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

fn main() -> nikola::Result<()> {
    let (cpu, samples) = (Cpu::new()?, [1.0, 2.0, 3.0].map(|level| Sample { level }));
    let (total, on_gpu) = (kernels::cpu::total(&cpu)?, kernels::cuda::total(&Cuda::new()?)?);
    let real = kernels::cpu::r#type(&cpu)?;
    assert!(total.explain().contains("Exact math") && real.explain().contains("Fast math"));
    assert!(kernels::fpga::scale(&Fpga::new()?)?.source().contains("[127:0] arg0_tdata"));
    let parts = real.call(&[(nikola::Complex { re: 2.0, im: 3.0 }, [0; 2])])?;
    println!("{} {} {parts:?}", total.call(&samples)?, on_gpu.call(&samples)?);
    let error = total.call(&samples[..2]).unwrap_err();
    println!("{}:{}", error.file().unwrap(), error.line().unwrap());
    println!("{}", kernels::cpu::changed(&cpu).unwrap_err().message());
    Ok(())
}
