//! This process's place in its MPI job, and messages that never block.

use super::report::Report;
use super::round::TAG;
use mpi::environment::{Threading, Universe, is_finalized, is_initialized, threading_support};
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Equivalence, Source};
use nikola_lang::{Error, ErrorKind, Result};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

/// A launcher sets one of these. Without one, starting MPI would start a daemon for no purpose.
const LAUNCHERS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"];

static WORLD: OnceLock<Result<World>> = OnceLock::new();

pub(crate) struct World {
    rank: usize,
    size: usize,
    /// Every call of MPI is made under this lock.
    library: Mutex<Library>,
    /// Held while a graph is placed or runs. It has the error of a rank that has left the job.
    conversation: Mutex<Option<Error>>,
}

struct Library {
    /// Apart from the application's own messages.
    communicator: SimpleCommunicator,
    /// Unless the application started MPI itself, and so will end it.
    universe: Option<Universe>,
}

// SAFETY: MPI has agreed to calls from any thread, one at a time.
unsafe impl Send for Library {}

impl World {
    /// The job, if this process is part of one. The first call waits for every rank to make it.
    pub fn join() -> Result<Option<&'static Self>> {
        if !is_initialized() && LAUNCHERS.iter().all(|name| std::env::var_os(name).is_none()) {
            return Ok(None);
        }
        WORLD.get_or_init(Self::start).as_ref().map(Some).map_err(Clone::clone)
    }

    fn start() -> Result<Self> {
        let universe = mpi::initialize_with_threading(Threading::Serialized).map(|(it, _)| it);
        if is_finalized() || threading_support() < Threading::Serialized {
            let message =
                "stream graphs need MPI to be running, with `MPI_THREAD_SERIALIZED` or more";
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        let communicator = SimpleCommunicator::world().duplicate();
        let (rank, size) = (communicator.rank() as usize, communicator.size() as usize);
        // SAFETY: `leave` may be called at any time.
        unsafe { libc::atexit(leave) };
        let library = Mutex::new(Library { communicator, universe });
        Ok(Self { rank, size, library, conversation: Mutex::default() })
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn size(&self) -> usize {
        self.size
    }

    fn library(&self) -> MutexGuard<'_, Library> {
        self.library.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The right to talk to the other ranks. Two threads could take it in another order on each.
    pub fn talk(&self) -> Result<MutexGuard<'_, Option<Error>>> {
        let message = "another graph is using the MPI job; they must take turns, in one order";
        match self.conversation.try_lock() {
            Ok(guard) => guard.clone().map_or(Ok(guard), Err),
            Err(TryLockError::WouldBlock) => Err(Error::new(ErrorKind::Unavailable, message)),
            Err(TryLockError::Poisoned(_)) => {
                Err(Error::new(ErrorKind::Internal, "an earlier run across ranks panicked"))
            }
        }
    }

    /// Starts to send `bytes`. It ends only once they are being received, so nothing piles up.
    pub fn send(&'static self, bytes: Vec<u8>, to: usize, tag: usize) -> Transfer {
        // SAFETY: the transfer keeps them, untouched, until the request has ended.
        let lent = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        let library = self.library();
        let peer = library.communicator.process_at_rank(to as i32);
        let request = peer.immediate_synchronous_send_with_tag(StaticScope, lent, tag as i32);
        Transfer { world: self, bytes, request: Some(request) }
    }

    /// Starts to receive a message that fits `room`.
    pub fn receive(&'static self, mut room: Vec<u8>, from: usize, tag: usize) -> Transfer {
        // SAFETY: as in `send`.
        let lent = unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr(), room.len()) };
        let library = self.library();
        let peer = library.communicator.process_at_rank(from as i32);
        let request = peer.immediate_receive_into_with_tag(StaticScope, lent, tag as i32);
        Transfer { world: self, bytes: room, request: Some(request) }
    }

    /// The length of a message that waits to be received.
    pub fn arrived(&self, from: usize, tag: usize) -> Option<usize> {
        let library = self.library();
        let status = library
            .communicator
            .process_at_rank(from as i32)
            .immediate_probe_with_tag(tag as i32)?;
        Some(status.count(u8::equivalent_datatype()) as usize)
    }
}

/// Tells the other ranks that this one has gone, and ends MPI. In the middle of a run it does neither,
/// so `mpirun` takes the exit for a failure.
extern "C" fn leave() {
    let Some(Ok(world)) = WORLD.get() else { return };
    let Ok(conversation) = world.conversation.try_lock() else { return };
    let mut library = world.library();
    if !is_finalized() {
        let farewell = Report::Gone.to_bytes();
        for rank in (0..world.size).filter(|&rank| rank != world.rank) {
            // One byte is sent without waiting for its receiver.
            let peer = library.communicator.process_at_rank(rank as i32);
            peer.send_with_tag(&farewell[..], TAG as i32);
        }
        drop(library.universe.take());
    }
    std::mem::forget(conversation);
}

/// A message on its way out or in.
pub(crate) struct Transfer {
    world: &'static World,
    bytes: Vec<u8>,
    request: Option<Request<'static, [u8]>>,
}

// SAFETY: the request is used only under the world's lock.
unsafe impl Send for Transfer {}

impl Transfer {
    /// The first time that it is found to have ended: its buffer, and the bytes that were received.
    pub fn test(&mut self) -> Option<(Vec<u8>, usize)> {
        let _library = self.world.library();
        let status =
            self.request.take()?.test().map_err(|request| self.request = Some(request)).ok()?;
        Some((std::mem::take(&mut self.bytes), status.count(u8::equivalent_datatype()) as usize))
    }

    /// Withdraws a receive that nothing will be sent to.
    pub fn cancel(mut self) {
        let _library = self.world.library();
        if let Some(request) = self.request.take() {
            request.cancel();
            request.wait();
        }
    }
}

impl Drop for Transfer {
    /// MPI may still use the buffer of one that has not ended.
    fn drop(&mut self) {
        if let Some(request) = self.request.take() {
            std::mem::forget((request, std::mem::take(&mut self.bytes)));
        }
    }
}
