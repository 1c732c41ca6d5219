//! The tests of the `roughfit` command.

mod commands;
mod data;
mod manual;
mod pricing;
mod support;
