//! The IR: its text form, each pass, and the shape that the pipeline leaves.

#[path = "../common/mod.rs"]
mod common;
mod file_tests;
mod notation;
mod shape;
mod text_form;
