//! The `nikola` command, run as users run it. `make_files.py` makes the models and arrays in `files`.

mod arrays;
mod designs;
mod emitting;
mod help;
mod housekeeping;
mod mapping;
mod misses;
mod running;
mod shell;
mod verifying;
