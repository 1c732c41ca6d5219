//! What the hot loops of the roughfit crates share: vector instructions chosen at run time
//! ([`Level`], [`vectorized!`]), eight problems side by side ([`Lanes`]) and functions of them
//! ([`Function`]), buffers whose size is checked ([`zeroed`]), and threads that small jobs do not wait for ([`for_each`]).
//!
//! ```
//! use roughfit_compute::{Lanes, Number, vectorized};
//!
//! let (a, b) = (Lanes::splat(2.0), Lanes::from_fn(|lane| lane as f64));
//! let c = vectorized!(|simd| a.mul_add(simd, b, a));
//! assert_eq!(c.lane(3), 8.0);
//! ```

mod elementary;
mod interrupt;
mod lanes;
mod level;
mod linear;
mod memory;
mod quantile;
mod real;
mod threads;
mod transpose;

pub use elementary::{Function, log_of_normal, normal_quantiles, raise, sine_and_cosine_near_zero};
pub use fearless_simd as simd;
pub use interrupt::{Interrupt, checkpoint, poll_on_this_thread};
pub use lanes::{LANES, Lanes, Number};
pub use level::Level;
pub use linear::{Operand, dot};
pub use memory::{TooLarge, prefer_huge_pages, require_memory, reserve, zeroed};
pub use quantile::quantile;
pub use real::{Real, first_non_finite, inverse_factorial};
pub use threads::{for_each, never_use_threads_from_here, threads, worth_threads};
pub use transpose::{lanes_to_rows, transpose};
