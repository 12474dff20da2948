//! Outlines, mapping files and their tools. Nothing here runs a program.

mod budgets;
mod forms;
mod graphs;
mod mistakes;
mod outlines;
mod proposals;
mod tools;
