//! Graphs that span the processes of an MPI job.
//!
//! No rank ever blocks in MPI once it has joined. Ranks agree through *rounds*, in which each tells
//! every other how it has fared: one when a graph is placed, and one at each end of a run. A rank
//! that exits says so in place of its next round, so the others fail and do not wait. One that dies
//! is left to `mpirun`, which ends the job; no sink is told of an end that the source did not give.

mod report;
mod round;
#[cfg_attr(not(feature = "mpi"), path = "no_world.rs")]
mod world;

pub(crate) use round::Round;
pub(crate) use world::{Transfer, World};

use crate::mapping::Placement;
use nikola_lang::{Error, ErrorKind, Result, at_caller};

/// This process's number in its MPI job. It is 0 outside `mpirun`, and without the feature `mpi`.
///
/// Where a mapping names other ranks, only rank 0 uses its source and its sink, so the others need
/// open no file.
#[track_caller]
pub fn rank() -> Result<usize> {
    at_caller(|| Ok(World::join()?.map_or(0, World::rank)))
}

/// The job that `placement` needs, unless it keeps to one process.
pub(crate) fn world_for(placement: &Placement) -> Result<Option<&'static World>> {
    let nodes = placement.groups().iter().map(|group| &placement.nodes()[group.node]);
    let Some(node) = nodes.max_by_key(|node| node.rank).filter(|node| node.rank > 0) else {
        return Ok(None);
    };
    let processes = node.rank.saturating_add(1);
    let why = match World::join()? {
        Some(world) if node.rank < world.size() => return Ok(Some(world)),
        Some(world) => {
            format!("but the job has {} process(es): use `mpirun -np {processes}`", world.size())
        }
        None if cfg!(feature = "mpi") => {
            format!("so the program must run under `mpirun -np {processes}`")
        }
        None => "which needs the `mpi` feature of nikola".into(),
    };
    let message = format!("node `{}` is on rank {}, {why}", node.id, node.rank);
    Err(Error::new(ErrorKind::Unavailable, message))
}
