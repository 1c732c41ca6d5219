//! Choosing vector instructions at run time.

use std::cell::Cell;

thread_local! {
    static CEILING: Cell<Level> = const { Cell::new(Level::Widest) };
}

/// A ceiling on the vector instructions that a thread uses.
///
/// The default is the best that the CPU has. Lower ceilings serve tests and benchmarks.
///
/// ```
/// use roughfit_compute::Level;
///
/// Level::Portable.hold_this_thread();
/// assert!(Level::current().is_fallback());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Plain Rust, without fused multiply-adds.
    Portable,
    /// AVX2 on x86, NEON on Arm.
    Common,
    /// AVX-512 where the CPU has it, otherwise as `Common`.
    Widest,
}

impl Level {
    /// Every ceiling, lowest first.
    pub const ALL: [Self; 3] = [Self::Portable, Self::Common, Self::Widest];

    /// Holds the calling thread to this ceiling. Call it in a pool's `start_handler` too.
    pub fn hold_this_thread(self) {
        CEILING.set(self);
    }

    /// The instructions that the calling thread uses.
    #[inline]
    pub fn current() -> fearless_simd::Level {
        let detected = fearless_simd::Level::new();
        match CEILING.get() {
            Self::Portable => fearless_simd::Level::fallback(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Common => detected.as_avx2().map_or(detected, fearless_simd::Level::Avx2),
            _ => detected,
        }
    }
}

/// Evaluates an expression with the instructions of [`Level::current`].
///
/// Only code inlined into the expression gets them, so mark what it calls `#[inline(always)]`,
/// and dispatch inside each parallel task. Unlike `fearless_simd::dispatch!`, this compiles no
/// SSE variants: the portable one vectorises to the same code.
#[macro_export]
macro_rules! vectorized {
    (|$simd:pat_param| $body:expr) => {
        match $crate::Level::current() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::simd::Level::Avx512(token) => $crate::vectorized!(@with token, $simd => $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::simd::Level::Avx2(token) => $crate::vectorized!(@with token, $simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon(token) => $crate::vectorized!(@with token, $simd => $body),
            _ => {
                let token = $crate::simd::Fallback::new();
                $crate::vectorized!(@with token, $simd => $body)
            }
        }
    };
    (@with $token:ident, $simd:pat => $body:expr) => {
        $crate::simd::Simd::vectorize(
            $token,
            #[inline(always)]
            || {
                let $simd = $token;
                $body
            },
        )
    };
}
