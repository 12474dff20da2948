//! Owned storage for one field of an array, and the moves between columns and whole elements.

use crate::table::{Check, ScalarType};
use crate::{Elem, Error, Result, Ty};
use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

/// `len` scalars, laid out as a `Vec` of them is, so that it can become one without a copy.
#[derive(Debug)]
pub struct Column {
    data: NonNull<u8>,
    layout: Layout,
    ty: ScalarType,
}

// SAFETY: a column owns its bytes, which are plain numbers.
unsafe impl Send for Column {}
// SAFETY: a shared column is only read.
unsafe impl Sync for Column {}

fn out_of_memory(len: usize, size: usize) -> Error {
    Check::Memory.error(&[len.try_into().unwrap_or(i64::MAX), size as i64])
}

impl Column {
    /// Every element must be written before it is read.
    pub fn uninit(ty: ScalarType, len: usize) -> Result<Self> {
        Self::allocate(ty, len, alloc::alloc)
    }

    pub fn zeroed(ty: ScalarType, len: usize) -> Result<Self> {
        Self::allocate(ty, len, alloc::alloc_zeroed)
    }

    fn allocate(
        ty: ScalarType,
        len: usize,
        allocate: unsafe fn(Layout) -> *mut u8,
    ) -> Result<Self> {
        let refuse = || out_of_memory(len, ty.size());
        let bytes = len.checked_mul(ty.size()).ok_or_else(refuse)?;
        let layout = Layout::from_size_align(bytes, ty.size()).map_err(|_| refuse())?;
        let data = match bytes {
            0 => ptr::without_provenance_mut(ty.size()),
            // SAFETY: the layout is not empty.
            _ => unsafe { allocate(layout) },
        };
        let data = NonNull::new(data).ok_or_else(refuse)?;
        advise_huge_pages(data.as_ptr(), bytes);
        Ok(Self { data, layout, ty })
    }

    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.data.as_ptr()
    }

    pub fn bytes(&self) -> usize {
        self.layout.size()
    }

    pub(super) fn len(&self) -> usize {
        self.bytes() / self.ty.size()
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: `allocate` got this block with this layout.
            unsafe { alloc::dealloc(self.as_ptr(), self.layout) }
        }
    }
}

/// Asks for huge pages under a large fresh block, which spares most of its page faults.
pub fn advise_huge_pages(data: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if cfg!(target_os = "linux") && bytes >= 2 * HUGE_PAGE {
        const MADV_HUGEPAGE: i32 = 14;
        unsafe extern "C" {
            fn madvise(address: *mut std::ffi::c_void, length: usize, advice: i32) -> i32;
        }
        let skip = data.align_offset(HUGE_PAGE);
        let length = (bytes - skip) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: this advice changes no contents, and a refusal does no harm.
        unsafe { madvise(data.wrapping_add(skip).cast(), length, MADV_HUGEPAGE) };
    }
}

/// The bits of element `index`.
///
/// # Safety
/// `data` holds an initialised, aligned `ty` at `index`.
#[inline]
pub unsafe fn read_word(data: *const u8, ty: ScalarType, index: usize) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match ty.size() {
            1 => data.add(index).read().into(),
            2 => data.cast::<u16>().add(index).read().into(),
            4 => data.cast::<u32>().add(index).read().into(),
            _ => data.cast::<u64>().add(index).read(),
        }
    }
}

/// Sets the bits of element `index`.
///
/// # Safety
/// `data` has room for an aligned `ty` at `index`, which nothing else is using.
#[inline]
pub unsafe fn write_word(data: *mut u8, ty: ScalarType, index: usize, word: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match ty.size() {
            1 => data.add(index).write(word as u8),
            2 => data.cast::<u16>().add(index).write(word as u16),
            4 => data.cast::<u32>().add(index).write(word as u32),
            _ => data.cast::<u64>().add(index).write(word),
        }
    }
}

/// One column of `len` for each field of `T`.
pub(super) fn columns_for<T: Ty, C>(
    len: usize,
    mut allocate: impl FnMut(ScalarType, usize) -> Result<C>,
) -> Result<Vec<C>> {
    let mut types = Vec::new();
    T::append_types(0, &mut types);
    types.iter().map(|ty| allocate(ty.scalar, len)).collect()
}

/// Copies elements into one column for each field.
pub(super) fn split<'a, T: Elem>(
    elements: impl ExactSizeIterator<Item = &'a T>,
) -> Result<Vec<Column>> {
    let len = elements.len();
    let columns = columns_for::<T, _>(len, Column::uninit)?;
    for (index, element) in (0..len).zip(elements) {
        let mut field = 0;
        element.split(&mut |ty, word| {
            // SAFETY: each column has `len` elements of its field's type.
            unsafe { write_word(columns[field].as_ptr(), ty, index, word) };
            field += 1;
        });
    }
    Ok(columns)
}

/// The elements that `columns`, which are fully written, hold field by field.
pub(super) fn join<T: Elem>(columns: &[Column]) -> impl ExactSizeIterator<Item = T> {
    let len = columns.iter().map(Column::len).min().unwrap_or(0);
    (0..len).map(move |index| {
        let mut fields = columns.iter();
        T::join(&mut |ty| {
            let column = fields.next().filter(|column| column.ty == ty).expect("a column a field");
            // SAFETY: the column has this type, and at least `len` elements.
            unsafe { read_word(column.as_ptr(), ty, index) }
        })
    })
}

pub(super) fn copy_to_vec<T: Elem>(columns: &[Column]) -> Result<Vec<T>> {
    let (elements, mut vec) = (join::<T>(columns), Vec::<T>::new());
    let len = elements.len();
    vec.try_reserve_exact(len).map_err(|_| out_of_memory(len, size_of::<T>()))?;
    advise_huge_pages(vec.as_mut_ptr().cast(), len * size_of::<T>());
    vec.extend(elements);
    Ok(vec)
}

/// Scalars keep their storage; other elements are put together in a new `Vec`.
pub(super) fn into_vec<T: Elem>(mut columns: Vec<Column>) -> Result<Vec<T>> {
    if T::SCALAR != Some(columns[0].ty) || align_of::<T>() != columns[0].layout.align() {
        return copy_to_vec(&columns);
    }
    let column = ManuallyDrop::new(columns.remove(0));
    // SAFETY: `T` is the column's scalar, so this is the layout of such a `Vec`, fully written.
    Ok(unsafe { Vec::from_raw_parts(column.as_ptr().cast(), column.len(), column.len()) })
}
