//! The host's side: calls, storage and targets.

use crate::users::*;
use crate::{matrix, plain_heat};
use nikola::prelude::*;
use nikola::{AnyTarget, ErrorKind};

on_every_target!(generic_host_code_runs, a_program_and_a_buffer_move_to_a_thread);

#[test]
fn the_calls_run() {
    let still = V3 { x: 0.0, y: 0.0, z: 0.0 };
    let bodies = vec![Body { pos: still, vel: still, mass: 1.0 }; 2];
    let model = calls::host(vec![1.0, 2.0, 3.0, 4.0], &[5.0, 6.0, 7.0, 8.0], bodies).unwrap();
    assert_eq!(model.f.call(2.0, &[3.0], &[4.0]).unwrap(), [10.0]);
}

fn generic_host_code_runs<B: Target>(device: &Device<B>) {
    assert_eq!(calls::any_target(device, 2.0, &[1.0, 0.25f64]).unwrap(), [3.0, 0.75]);
}

fn a_program_and_a_buffer_move_to_a_thread<B: Target>(device: &Device<B>) {
    let (program, m) = (device.compile(more::copy::<B, 2>).unwrap(), matrix([2, 3], 1));
    more::spawn(program.clone(), device.upload(&m).unwrap());
    assert_eq!(program.call(&m).unwrap(), m);
}

#[test]
fn a_filter_says_how_much_room_it_took() {
    let (xs, mut room) = ([0.75, 0.5, 2.0, -1.0], [0.0; 3]);
    assert_eq!(more::filter(&xs, &mut room).unwrap(), 2);
    assert_eq!(room[..2], [0.75, 2.0]);
    assert_eq!(more::filter(&xs, &mut room[..2]).unwrap(), 2);
    assert_eq!(more::filter(&xs, &mut room[..1]).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn a_simulation_runs_on_the_target_that_is_named() {
    for name in ["cpu", "interp"] {
        let mut screen = vec![1; 512 * 512];
        more::Sim::new(name).unwrap().frame(&mut screen).unwrap();
        assert!(screen.iter().all(|&pixel| pixel == 0));

        // `Sim` starts cold, and stays so. This is its step on a grid that is not.
        let (device, start) = (AnyTarget::named(name).unwrap(), matrix([9, 20], 2));
        let mut grid = device.upload(&start).unwrap();
        device.compile(heat).unwrap().update(&mut grid, 0.1, 3).unwrap();
        assert_eq!(grid.download().unwrap(), plain_heat(&start, 0.1, 3));
    }
    assert_eq!(more::Sim::new("tpu").err().unwrap().kind(), ErrorKind::Unavailable);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn arrays_stay_on_cuda() {
    assert_eq!(calls::resident(&[1.0, 2.0]).unwrap(), [3.0, 6.0]);
}
