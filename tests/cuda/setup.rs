//! What works with no GPU.

use nikola::cuda::Vector;
use nikola::{Cuda, ErrorKind};

#[test]
fn source_needs_no_device_and_a_call_says_why_it_does() {
    let device = Cuda::offline(80).unwrap();
    let program = device.compile(|xs: Vector<f32>| xs / xs.sum()).unwrap();
    assert_eq!(program.source().matches("__global__").count(), 2);
    assert!(program.source().contains(file!()) && program.explain().contains("kernels: 2"));
    for error in [program.call(&[1.0]).unwrap_err(), device.upload(&[1.0f32]).unwrap_err()] {
        assert!(
            error.kind() == ErrorKind::Unavailable && error.message().contains("offline"),
            "{error}"
        );
    }
    assert!(Cuda::offline(61).unwrap_err().message().contains("7.0"));
}

#[test]
fn a_file_name_stays_text() {
    let name = "a\n#error oops\\";
    let ir = format!(
        "nikola 1 fn(n: i64) {{ ys = sweep i in n {{ yield i }} -> store @ {name:?}:6:1 return ys }}"
    );
    let (function, backend) = (
        nikola_core::text::parse(&ir, name).unwrap(),
        nikola_cuda::CudaBackend::offline(90).unwrap(),
    );
    let source = backend.generate(function, &Default::default()).unwrap().source;
    let lines: Vec<_> = source.lines().filter(|line| line.contains("oops")).collect();
    assert!(
        !lines.is_empty()
            && lines.iter().all(|line| line.starts_with("//") && !line.contains('\\'))
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn ptx_needs_no_device() {
    let program = Cuda::offline(80).unwrap().compile(|xs: Vector<f32>| xs * 3.0 + 1.0).unwrap();
    let ptx = program.ptx().unwrap();
    assert!(
        ptx.contains(".target sm_80") && ptx.contains("mul.rn.f32") && !ptx.contains("fma."),
        "{ptx}"
    );
    let unknown = Cuda::offline(9990).unwrap().compile(|xs: Vector<f32>| xs * 3.0).unwrap();
    assert!(unknown.ptx().unwrap_err().message().contains("not for 9990"));
}
