//! Stopping long work from outside, as on Ctrl-C.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: OnceCell<Interrupt> = const { OnceCell::new() };
    static POLL: Cell<Option<fn() -> bool>> = const { Cell::new(None) };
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

/// Makes each [`checkpoint`] on this thread ask `should_stop`, until this is called with `None`.
/// It serves work that runs on the very thread that would otherwise set an [`Interrupt`].
///
/// ```
/// use roughfit_compute::{checkpoint, poll_on_this_thread};
///
/// poll_on_this_thread(Some(|| true));
/// assert!(std::panic::catch_unwind(checkpoint).is_err());
/// ```
pub fn poll_on_this_thread(should_stop: Option<fn() -> bool>) {
    POLL.set(should_stop);
}

/// Unwinds, without a panic message, if this thread watches an [`Interrupt`] that is on, or polls
/// a function that says to stop.
#[inline]
pub fn checkpoint() {
    let is_on = |interrupt: &Interrupt| interrupt.0.load(Ordering::Relaxed);
    if WATCHED.with(|watched| watched.get().is_some_and(is_on))
        || POLL.get().is_some_and(|should_stop| should_stop())
    {
        std::panic::resume_unwind(Box::new("interrupted"));
    }
}
