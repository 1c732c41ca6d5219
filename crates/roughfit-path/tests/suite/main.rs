//! The tests of `roughfit-path`.

mod series;
