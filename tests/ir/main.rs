//! The IR: its text form, each pass, and the shape that the pipeline leaves.

#[path = "../common/mod.rs"]
mod common;
mod file_tests;
mod fuzz;
mod notation;
mod shape;
mod text_form;
