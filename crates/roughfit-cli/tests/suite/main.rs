//! The tests of the `roughfit` command.

mod commands;
mod data;
mod manual;
mod support;
