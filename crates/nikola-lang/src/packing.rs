//! Values as bytes, for their way from the build to the binary.
//!
//! This is no file format: only the build of nikola that packed the bytes unpacks them, so they are
//! trusted, and bytes that it did not pack cause a panic.

use crate::table::{Data, Few, Map, Set};
use std::borrow::Cow;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

pub trait Packed: Sized {
    fn pack(&self, packer: &mut Packer);
    fn unpack(unpacker: &mut Unpacker) -> Self;
}

#[derive(Default)]
pub struct Packer {
    pub bytes: Vec<u8>,
    /// The number of each constant array so far. They can be large, so each is packed once.
    arrays: Map<Arc<Data>, usize>,
}

pub struct Unpacker {
    rest: &'static [u8],
    arrays: Vec<Arc<Data>>,
}

impl Packer {
    pub fn put(&mut self, value: &impl Packed) {
        value.pack(self);
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.put(&bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    fn put_all<'a, T: Packed + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.put(&items.len());
        items.for_each(|item| self.put(item));
    }
}

impl Unpacker {
    pub fn new(bytes: &'static [u8]) -> Self {
        Self { rest: bytes, arrays: Vec::new() }
    }

    pub fn take<T: Packed>(&mut self) -> T {
        T::unpack(self)
    }

    pub fn take_bytes(&mut self) -> &'static [u8] {
        let len: usize = self.take();
        self.rest.split_off(..len).expect("the bytes are whole")
    }

    fn take_all<T: Packed, C: FromIterator<T>>(&mut self) -> C {
        (0..self.take::<usize>()).map(|_| self.take()).collect()
    }
}

/// Implements [`Packed`] for a struct or an enum, of which it must list every field and variant.
#[macro_export]
#[doc(hidden)]
macro_rules! packed {
    (struct $name:ident { $($field:tt),* }) => {
        impl $crate::packing::Packed for $name {
            fn pack(&self, packer: &mut $crate::packing::Packer) {
                $(packer.put(&self.$field);)*
            }

            fn unpack(unpacker: &mut $crate::packing::Unpacker) -> Self {
                Self { $($field: unpacker.take()),* }
            }
        }
    };
    (enum $name:ident {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)?
    }) => {
        const _: () = {
            enum Tag { $($variant),* }

            impl $crate::packing::Packed for $name {
                fn pack(&self, packer: &mut $crate::packing::Packer) {
                    match self {$(
                        Self::$variant $(($($item),*))? $({ $($field),* })? => {
                            packer.put(&(Tag::$variant as u8));
                            $($(packer.put($item);)*)? $($(packer.put($field);)*)?
                        }
                    )*}
                }

                fn unpack(unpacker: &mut $crate::packing::Unpacker) -> Self {
                    let tag: u8 = unpacker.take();
                    $(if tag == Tag::$variant as u8 {
                        $($(let $item = unpacker.take();)*)? $($(let $field = unpacker.take();)*)?
                        return Self::$variant $(($($item),*))? $({ $($field),* })?;
                    })*
                    unreachable!("{} has no variant {tag}", stringify!($name))
                }
            }
        };
    };
}

/// Each row gives a type's parameters, the type, how to pack it, and how to unpack it.
macro_rules! impls {
    ($([$($generics:tt)*] $ty:ty: |$value:ident, $packer:ident| $pack:expr, $unpack:expr;)*) => {$(
        impl<$($generics)*> Packed for $ty {
            fn pack(&self, $packer: &mut Packer) {
                let $value = self;
                $pack
            }

            fn unpack($packer: &mut Unpacker) -> Self {
                $unpack
            }
        }
    )*};
}

impls! {
    [] u8: |x, p| p.bytes.push(*x), *p.rest.split_off_first().expect("the bytes are whole");
    [] bool: |x, p| p.put(&u8::from(*x)), p.take::<u8>() != 0;
    [] u32: |x, p| p.put(&u64::from(*x)), p.take::<u64>() as u32;
    [] usize: |x, p| p.put(&(*x as u64)), p.take::<u64>() as usize;
    [] &'static str: |x, p| p.put_bytes(x.as_bytes()), str::from_utf8(p.take_bytes()).expect("it was text");
    [] String: |x, p| p.put_bytes(x.as_bytes()), p.take::<&str>().into();
    [] Cow<'static, str>: |x, p| p.put_bytes(x.as_bytes()), p.take::<&str>().into();
    [] Range<usize>: |x, p| p.put(&(x.start, x.end)), p.take()..p.take();
    [T: Packed] Box<T>: |x, p| T::pack(x, p), Box::new(p.take());
    [T: Packed] Arc<T>: |x, p| T::pack(x, p), Arc::new(p.take());
    [T: Packed] Vec<T>: |x, p| p.put_all(x.iter()), p.take_all();
    [T: Packed] Arc<[T]>: |x, p| p.put_all(x.iter()), p.take_all::<T, _>();
    [T: Packed] Option<T>: |x, p| p.put_all(x.iter()), p.take::<Vec<_>>().pop();
    [T: Packed + Copy] Few<T>: |x, p| p.put_all(x.iter()), p.take::<Vec<_>>().into();
    [T: Packed + Eq + Hash] Set<T>: |x, p| p.put_all(x.iter()), p.take_all();
    [T: Packed] [T; 2]: |x, p| x.iter().for_each(|item| p.put(item)), [p.take(), p.take()];
    [A: Packed, B: Packed] (A, B): |x, p| { p.put(&x.0); p.put(&x.1) }, (p.take(), p.take());
}

/// Seven bits a byte, from the lowest. The eighth says that more follow.
impl Packed for u64 {
    fn pack(&self, packer: &mut Packer) {
        let mut rest = *self;
        while rest >= 0x80 {
            packer.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        packer.bytes.push(rest as u8);
    }

    fn unpack(unpacker: &mut Unpacker) -> Self {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte: u8 = unpacker.take();
            value |= u64::from(byte & 0x7f) << shift;
            shift += 7;
            if byte < 0x80 {
                return value;
            }
        }
    }
}

impl Packed for Arc<Data> {
    fn pack(&self, packer: &mut Packer) {
        let next = packer.arrays.len();
        let number = *packer.arrays.entry(self.clone()).or_insert(next);
        packer.put(&number);
        if number == next {
            packer.put(&self.ty());
            packer.put_bytes(self.as_bytes());
        }
    }

    fn unpack(unpacker: &mut Unpacker) -> Self {
        let number: usize = unpacker.take();
        if number == unpacker.arrays.len() {
            let data = Data::from_bytes(unpacker.take(), unpacker.take_bytes());
            unpacker.arrays.push(Arc::new(data));
        }
        unpacker.arrays[number].clone()
    }
}
