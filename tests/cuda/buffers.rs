//! Memory on the device, and calls that fail.

use crate::{floats, gpu};
use nikola::cuda::{Ix, Matrix, Vector};
use nikola::cudarc_0_19::driver::CudaContext;
use nikola::{AnyTarget, Cpu, ErrorKind, iota};

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn arrays_longer_than_the_staging_buffers_come_back_whole() {
    let (device, xs) = (gpu(), floats(3_400_001, 1));
    let buffer = device.upload(&xs).unwrap();
    assert!(device.upload(&buffer).unwrap().download().unwrap() == xs);
    assert_eq!(device.zeros::<(u8, f64), 1>([3]).unwrap().download().unwrap(), [(0, 0.0); 3]);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn a_cudarc_slice_is_used_where_it_lies() {
    let (device, stream) = (gpu(), CudaContext::new(0).unwrap().new_stream().unwrap());
    let upload = |xs: &[f32]| stream.clone_htod(xs).unwrap();
    let address = upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).leak();
    // SAFETY: this is the slice that was just leaked.
    let slice = unsafe { stream.upgrade_device_ptr::<f32>(address, 6) };
    let mut buffer = device.adopt(slice, [2, 3]).unwrap();
    device.compile(|m: Matrix<f32>| m * 2.0).unwrap().update(&mut buffer).unwrap();
    let slice = device.disown(buffer, &stream).unwrap();
    assert_eq!(stream.clone_dtoh(&slice).unwrap(), [2.0, 4.0, 6.0, 8.0, 10.0, 12.0]);
    assert_eq!(slice.leak(), address);

    let made = device.compile(|n: Ix| iota(n)).unwrap().call_resident(3).unwrap();
    assert_eq!(stream.clone_dtoh(&device.disown(made, &stream).unwrap()).unwrap(), [0, 1, 2]);
    assert_eq!(device.adopt(upload(&[1.0]), [2]).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn the_cpu_refuses_a_buffer_on_the_gpu_but_not_the_reverse() {
    let (cpu, cuda) = (Cpu::new().unwrap().into_any(), gpu().into_any());
    let double = |xs: nikola::Vector<AnyTarget, i32>| xs * 2;
    let (on_cpu, mut on_gpu) = (cpu.upload(&[1, 2]).unwrap(), cuda.upload(&[3, 4]).unwrap());
    assert_eq!(cuda.compile(double).unwrap().call(&on_cpu).unwrap(), [2, 4]);
    let program = cpu.compile(double).unwrap();
    let errors = [
        program.call(&on_gpu).unwrap_err(),
        program.call_into(&on_cpu, &mut on_gpu).unwrap_err(),
        cpu.upload(&on_gpu).unwrap_err(),
    ];
    errors.iter().for_each(|error| assert!(error.message().contains("is on GPU 0"), "{error}"));
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn threads_share_a_device_that_fails_and_runs_out_of_memory() {
    let device = gpu();
    let program =
        |xs: Vector<i64>, k: Ix, n: Ix| (xs / k).sum() + iota(n).scan(0, |a, b| a + b).at(n - 1);
    let (program, xs): (_, Vec<i64>) = (device.compile(program).unwrap(), (0..20_000).collect());
    let resident = device.upload(&xs).unwrap();
    let error = device.zeros::<f64, 1>([1 << 40]).unwrap_err();
    assert!(error.kind() == ErrorKind::Memory && error.message().contains("GPU 0"), "{error}");
    std::thread::scope(|scope| {
        for k in 0..6 {
            let (program, xs, resident) = (&program, &xs, &resident);
            scope.spawn(move || {
                for _ in 0..3 {
                    let outcome = program.call(resident, k, if k == 1 { 1 << 40 } else { 4 });
                    let wanted = match k {
                        0 => Err(ErrorKind::DivisionByZero),
                        1 => Err(ErrorKind::Memory),
                        _ => Ok(xs.iter().map(|x| x / k).sum::<i64>() + 6),
                    };
                    assert_eq!(outcome.map_err(|error| error.kind()), wanted);
                    assert_eq!(program.call(xs, 20_000, 1).unwrap(), 0);
                }
            });
        }
    });
}
