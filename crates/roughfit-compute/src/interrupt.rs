//! Stopping long work from outside, as on Ctrl-C.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: OnceCell<Interrupt> = const { OnceCell::new() };
}

/// A switch that makes the threads that watch it unwind at their next [`checkpoint`].
///
/// No thread watches one unless its owner asks, and that owner catches the unwinding.
///
/// ```
/// use roughfit_compute::{Interrupt, checkpoint};
///
/// let interrupt = Interrupt::default();
/// interrupt.watch_on_this_thread();
/// interrupt.set(true);
/// assert!(std::panic::catch_unwind(checkpoint).is_err());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Call this in a pool's `start_handler`. A thread watches only the first that it is given.
    pub fn watch_on_this_thread(&self) {
        WATCHED.with(|watched| _ = watched.set(self.clone()));
    }

    /// Turns the switch on or off.
    pub fn set(&self, on: bool) {
        self.0.store(on, Ordering::Relaxed);
    }
}

/// Unwinds, without a panic message, if this thread watches an [`Interrupt`] that is on.
#[inline]
pub fn checkpoint() {
    if WATCHED
        .with(|watched| watched.get().is_some_and(|interrupt| interrupt.0.load(Ordering::Relaxed)))
    {
        std::panic::resume_unwind(Box::new("interrupted"));
    }
}
