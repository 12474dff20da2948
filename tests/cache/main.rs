//! The disk cache, and the C compiler behind it. Whatever happens to either, a program gives the
//! right result or a clear error. Each child process compiles `xs + k`, and checks what it gives.

#[path = "../common/mod.rs"]
mod common;
mod compiler;
mod damage;
mod folder;
mod keys;
mod sandbox;
