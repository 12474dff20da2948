//! What a call allocates, and which threads it wakes. Each test has a process to itself.

use crate::common::process::alone;
use crate::devices::cpu;
use nikola::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static FREED: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        FREED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn bytes_allocated_by<T>(call: impl FnOnce() -> nikola::Result<T>) -> usize {
    let before = ALLOCATED.load(Relaxed);
    call().unwrap();
    ALLOCATED.load(Relaxed) - before
}

const LEN: usize = 1 << 20;
/// Room for what does not grow with the input: far less than a byte for each element.
const SLACK: usize = LEN / 16;

#[test]
fn contiguous_data_is_not_copied() {
    alone(|| {
        let device = cpu();
        let vector = device.compile(|xs: Vector<Cpu, f32>| xs + 1.0).unwrap();
        let matrix = device.compile(|xs: Matrix<Cpu, f32>| xs + 1.0).unwrap();
        let (xs, mut ys) = (vec![1f32; LEN], vec![0f32; LEN]);
        let (m, mut n) =
            (ndarray::Array2::ones((1024, 1024)), ndarray::Array2::zeros((1024, 1024)));
        let (tensor, buffer) = (matrix.call(&m).unwrap(), device.upload(&xs).unwrap());
        assert!(bytes_allocated_by(|| vector.call_into(&xs, &mut ys)) < SLACK);
        assert!(bytes_allocated_by(|| vector.call_into(&buffer, &mut ys[..])) < SLACK);
        assert!(bytes_allocated_by(|| matrix.call_into(m.view(), n.view_mut())) < SLACK);
        assert!(bytes_allocated_by(|| matrix.call_into(&tensor, &mut n)) < SLACK);
        // The result alone, once. These also show that the count sees what it should.
        assert!((4 * LEN..4 * LEN + SLACK).contains(&bytes_allocated_by(|| vector.call(&xs))));
        assert!(bytes_allocated_by(|| matrix.call_into(m.t(), &mut n)) >= 4 * LEN);
    });
}

fn distance<B: Target>(xs: Vector<B, f32>, ys: Vector<B, f32>) -> Exp<B, f32> {
    (xs - ys).map(|d| (d * d + 1.0).sqrt()).sum()
}

#[test]
fn a_map_into_a_reduce_allocates_nothing_that_grows() {
    alone(|| {
        let xs = vec![1f32; LEN];
        let (fused, unfused) = (cpu().compile(distance), cpu().unoptimised().compile(distance));
        let (fused, unfused) = (fused.unwrap(), unfused.unwrap());
        assert!(bytes_allocated_by(|| fused.call(&xs, &xs)) < SLACK);
        assert_eq!(fused.call(&xs, &xs).unwrap(), LEN as f32);
        assert!(bytes_allocated_by(|| unfused.call(&xs, &xs)) >= 4 * LEN);
    });
}

#[test]
fn a_program_keeps_only_modest_temporaries_of_a_call_that_succeeds() {
    alone(|| {
        let program = |xs: Vector<Cpu, i32>, d: Exp<Cpu, i32>| {
            let mixed = for_loop(3, xs, |_, a| a.map(|x| a.at(x) + 1));
            (mixed, mixed / (mixed.reduce_max() * d))
        };
        let (program, xs) = (cpu().compile(program).unwrap(), vec![0; 16 * LEN]);
        let held = || ALLOCATED.load(Relaxed) - FREED.load(Relaxed);
        let held_after = |len: usize, d: i32| {
            assert_eq!(program.call(&xs[..len], d).is_ok(), d != 0);
            held()
        };
        let (bare, keeping) = (held_after(LEN, 0), held_after(LEN, 1));
        assert!(keeping > bare + 4 * LEN);
        let results = 8 * LEN;
        assert!(bytes_allocated_by(|| program.call(&xs[..LEN], 1)) < results + SLACK);
        for (len, d) in [(LEN, 0), (16 * LEN, 1)] {
            assert!(held_after(LEN, 1) < keeping + SLACK);
            assert!(held_after(len, d) < bare + SLACK);
        }
        held_after(LEN, 1);
        drop(program);
        assert!(held() < bare + SLACK);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_call_wakes_no_thread() {
    /// How often the other threads have left a core, once they are all asleep.
    fn switches() -> u64 {
        let own = std::fs::canonicalize("/proc/thread-self").unwrap();
        loop {
            let tasks =
                std::fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path());
            let others = tasks.filter(|task| task.file_name() != own.file_name());
            let text: String = others
                .filter_map(|task| std::fs::read_to_string(task.join("status")).ok())
                .collect();
            if !text.contains("(running)") {
                let counts = text.lines().filter_map(|line| line.split_once("ctxt_switches:"));
                return counts.map(|(_, count)| count.trim().parse::<u64>().unwrap()).sum();
            }
            std::thread::yield_now();
        }
    }

    alone(|| {
        for device in [cpu(), cpu().with_threads(3)] {
            let (program, xs) = (device.compile(distance).unwrap(), vec![1f32; 4 * LEN]);
            program.call(&xs, &xs).unwrap();
            // A helper on its way to sleep may stop more than once.
            let mut asleep = switches();
            while std::mem::replace(&mut asleep, switches()) != asleep {}
            for _ in 0..1000 {
                assert_eq!(program.call(&xs[..16], &xs[..16]).unwrap(), 16.0);
            }
            assert_eq!(switches(), asleep, "a small call woke a thread");
            program.call(&xs, &xs).unwrap();
            let is_alone = rayon::current_num_threads() == 1;
            assert!(is_alone || switches() > asleep, "a large call woke no thread");
        }
    });
}
