//! Targets, as types.

/// Seals [`Target`]. Only [`declare_targets`](crate::declare_targets) implements it.
#[doc(hidden)]
pub trait Tag {}

/// A tag for where a program runs. Write programs generic over it to run them anywhere.
pub trait Target: Tag + Copy + Send + Sync + std::fmt::Debug + 'static {}

/// Declares each tag, and a module of aliases for it.
#[macro_export]
#[doc(hidden)]
macro_rules! declare_targets {
    ($($(#[$doc:meta])* $tag:ident in $module:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $tag {}

        impl $crate::staged::Tag for $tag {}
        impl $crate::Target for $tag {}

        #[doc = concat!("Aliases for programs that are written for [`", stringify!($tag), "`] alone.")]
        pub mod $module {
            /// A staged `T` on this target.
            pub type Exp<T> = $crate::Exp<super::$tag, T>;
            /// A staged array of rank 1 on this target.
            pub type Vector<T> = $crate::Vector<super::$tag, T>;
            /// A staged array of rank 2 on this target.
            pub type Matrix<T> = $crate::Matrix<super::$tag, T>;
            /// A staged index or length on this target.
            pub type Ix = $crate::Ix<super::$tag>;
        }
    )*};
}
