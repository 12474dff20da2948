//! What stands for MPI without its feature: a job that can't be had.

use nikola_lang::Result;

pub(crate) enum World {}
pub(crate) struct Transfer(World);

impl World {
    pub fn join() -> Result<Option<&'static Self>> {
        Ok(None)
    }

    pub fn rank(&self) -> usize {
        match *self {}
    }

    pub fn size(&self) -> usize {
        match *self {}
    }

    pub fn talk(&self) -> Result<std::sync::MutexGuard<'_, Option<nikola_lang::Error>>> {
        match *self {}
    }

    pub fn send(&self, _: Vec<u8>, _: usize, _: usize) -> Transfer {
        match *self {}
    }

    pub fn receive(&self, _: Vec<u8>, _: usize, _: usize) -> Transfer {
        match *self {}
    }

    pub fn arrived(&self, _: usize, _: usize) -> Option<usize> {
        match *self {}
    }
}

impl Transfer {
    pub fn test(&mut self) -> Option<(Vec<u8>, usize)> {
        match self.0 {}
    }

    pub fn cancel(self) {
        match self.0 {}
    }
}
