//! Experiments, run whole and in ranges.

mod experiments;
