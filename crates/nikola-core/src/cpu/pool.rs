//! The memory for one worker's temporary arrays. A freed block waits for the next request of its
//! size, so a loop reaches the system's allocator only in its first turns.

use nikola_lang::host::advise_huge_pages;
use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// Blocks start on a cache line, and their header has one to itself.
pub const LINE: usize = 64;
/// Above this, idle blocks are given back before a new one is taken, which bounds the peak.
const LARGE: usize = 1 << 20;

/// The header of a block. It starts with the fields of `nk_owner`.
#[repr(C)]
pub struct Owner {
    references: i64,
    data: *mut u8,
    bytes: usize,
}

/// Where a pool gets its blocks.
pub trait Heap {
    /// # Safety
    /// `layout` is not empty.
    unsafe fn take(&mut self, layout: Layout) -> Option<NonNull<u8>>;

    /// # Safety
    /// `block` was taken from it with `layout`, and is never used again.
    unsafe fn give_back(&mut self, block: NonNull<u8>, layout: Layout);
}

/// The process's own allocator.
pub struct Global;

impl Heap for Global {
    unsafe fn take(&mut self, layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: the caller's promise.
        NonNull::new(unsafe { alloc::alloc(layout) })
    }

    unsafe fn give_back(&mut self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { alloc::dealloc(block.as_ptr(), layout) }
    }
}

pub struct Pool<H: Heap = Global> {
    pub heap: H,
    /// Every block, in use or idle, since a program that fails releases nothing.
    blocks: Vec<NonNull<Owner>>,
    /// The idle small blocks, by the log2 of their size.
    small: Vec<Vec<NonNull<Owner>>>,
    large: Vec<NonNull<Owner>>,
}

// SAFETY: a pool owns its blocks, and only the worker that holds it touches them.
unsafe impl Send for Pool {}

fn layout(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.checked_add(LINE)?, LINE).ok()
}

fn size(block: NonNull<Owner>) -> usize {
    // SAFETY: a block's header lives until the pool gives it back.
    unsafe { block.as_ref().bytes }
}

/// # Safety
/// `block` came from `Pool::fresh` on this heap, and is never used again.
unsafe fn give_back(heap: &mut impl Heap, block: NonNull<Owner>) {
    let layout = layout(size(block)).expect("it was allocated with this layout");
    // SAFETY: the caller's promise.
    unsafe { heap.give_back(block.cast(), layout) }
}

impl Default for Pool {
    fn default() -> Self {
        Self::on(Global)
    }
}

impl<H: Heap> Pool<H> {
    pub fn on(heap: H) -> Self {
        Self { heap, blocks: Vec::new(), small: Vec::new(), large: Vec::new() }
    }

    /// A block of at least `bytes`, with one reference.
    pub fn allocate(&mut self, bytes: usize) -> Option<NonNull<Owner>> {
        let mut block = if bytes <= LARGE {
            let bytes = bytes.max(LINE).next_power_of_two();
            let idle = self.small.get_mut(bytes.ilog2() as usize).and_then(Vec::pop);
            idle.or_else(|| self.fresh(bytes))?
        } else if let Some(fit) = self.smallest_idle(bytes) {
            self.large.swap_remove(fit)
        } else {
            self.blocks.retain(|block| !self.large.contains(block));
            // SAFETY: these are idle, and no list has them any more.
            self.large.drain(..).for_each(|block| unsafe { give_back(&mut self.heap, block) });
            // Room to spare, so that an array which grows a little each turn still fits.
            self.fresh(bytes.saturating_add(bytes / 8)).or_else(|| self.fresh(bytes))?
        };
        // SAFETY: the block is idle, so nothing else refers to it.
        unsafe { block.as_mut().references = 1 };
        Some(block)
    }

    /// The position of the smallest idle large block that holds `bytes`.
    fn smallest_idle(&self, bytes: usize) -> Option<usize> {
        (0..self.large.len())
            .filter(|&k| size(self.large[k]) >= bytes)
            .min_by_key(|&k| size(self.large[k]))
    }

    fn fresh(&mut self, bytes: usize) -> Option<NonNull<Owner>> {
        // SAFETY: the layout is not empty, and holds a header and then `bytes`.
        unsafe {
            let start = self.heap.take(layout(bytes)?)?;
            let (block, data) = (start.cast::<Owner>(), start.as_ptr().add(LINE));
            advise_huge_pages(data, bytes);
            block.write(Owner { references: 0, data, bytes });
            self.blocks.push(block);
            Some(block)
        }
    }

    /// Takes back one of its own blocks.
    pub fn free(&mut self, block: NonNull<Owner>) {
        if size(block) > LARGE {
            return self.large.push(block);
        }
        let class = size(block).ilog2() as usize;
        self.small.resize_with(self.small.len().max(class + 1), Vec::new);
        self.small[class].push(block);
    }

    /// The bytes of all its blocks.
    pub fn bytes(&self) -> usize {
        self.blocks.iter().map(|&block| size(block)).sum()
    }

    /// Whether none of its blocks is in use.
    pub fn is_idle(&self) -> bool {
        self.blocks.len() == self.large.len() + self.small.iter().map(Vec::len).sum::<usize>()
    }
}

impl<H: Heap> Drop for Pool<H> {
    fn drop(&mut self) {
        // SAFETY: the worker has ended, and each block is listed once.
        self.blocks.drain(..).for_each(|block| unsafe { give_back(&mut self.heap, block) });
    }
}
