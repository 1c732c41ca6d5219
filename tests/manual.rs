//! Runs the Rust examples of the README and the manual.

#![cfg_attr(doctest, doc = include_str!("../README.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/data.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/models.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/signatures.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/simulation.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/regression.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/kernels.md"))]
#![cfg_attr(doctest, doc = include_str!("../docs/pricing.md"))]
