//! Pinning a thread to a core.

/// Pins this thread to a hardware thread of a core, counted among those that the process may use.
/// Numbers past the last go round, so a mapping for a larger machine still runs. A refusal changes
/// no result, and is ignored.
#[cfg(target_os = "linux")]
pub(super) fn pin(core: usize, thread: usize) {
    // SAFETY: an empty set is all zeros, and each call gets the set's true size.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        if libc::sched_getaffinity(0, size_of_val(&set), &mut set) != 0 {
            return;
        }
        let allowed = (0..8 * size_of_val(&set)).filter(|&cpu| libc::CPU_ISSET(cpu, &set));
        let cores = cores(allowed);
        let Some(threads) = cores.get(core % cores.len().max(1)) else { return };
        libc::CPU_ZERO(&mut set);
        libc::CPU_SET(threads[thread % threads.len()], &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}

/// The hardware threads of each core.
#[cfg(target_os = "linux")]
fn cores(cpus: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut cores: Vec<(String, Vec<usize>)> = Vec::new();
    for cpu in cpus {
        let path = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        let siblings = std::fs::read_to_string(&path).unwrap_or(path);
        match cores.iter_mut().find(|(known, _)| *known == siblings) {
            Some((_, threads)) => threads.push(cpu),
            None => cores.push((siblings, vec![cpu])),
        }
    }
    cores.into_iter().map(|(_, threads)| threads).collect()
}

/// Other systems do not pin threads.
#[cfg(not(target_os = "linux"))]
pub(super) fn pin(_: usize, _: usize) {}
