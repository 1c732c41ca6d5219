//! Running work without the GIL, in a way that Ctrl-C stops and that survives a fork.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use roughfit_compute::{Interrupt, Level};

use crate::error::{Failure, Result, invalid};

/// Less work than this, in multiply-adds, is over before a pool could wake.
const SMALL: f64 = 1.2e6;
const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// 0 leaves the choice to rayon.
static THREADS: AtomicUsize = AtomicUsize::new(0);

static HELD_TO_AVX2: AtomicBool = AtomicBool::new(false);

fn level() -> Level {
    if HELD_TO_AVX2.load(Ordering::Relaxed) { Level::Common } else { Level::Widest }
}

/// Each Python thread has its own pool, so that an interrupt stops no other thread's work.
struct Pool {
    threads: rayon::ThreadPool,
    interrupt: Interrupt,
    /// The process, and the settings, that it was made for.
    key: (u32, usize, Level),
}

fn pool() -> Result<Rc<Pool>> {
    thread_local! {
        static POOL: RefCell<Option<Rc<Pool>>> = const { RefCell::new(None) };
    }
    let key = (std::process::id(), THREADS.load(Ordering::Relaxed), level());
    POOL.with_borrow_mut(|slot| {
        match slot.take() {
            Some(pool) if pool.key == key => return Ok(Rc::clone(slot.insert(pool))),
            // After a fork its threads are gone, and it cannot be shut down.
            Some(pool) if pool.key.0 != key.0 => std::mem::forget(pool),
            _ => {}
        }
        let interrupt = Interrupt::default();
        let watched = interrupt.clone();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(key.1).start_handler(move |_| {
            watched.watch_on_this_thread();
            key.2.hold_this_thread();
        });
        let threads =
            builder.build().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        Ok(Rc::clone(slot.insert(Rc::new(Pool { threads, interrupt, key }))))
    })
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let fault =
        |_| Err(Failure(PyRuntimeError::new_err("roughfit failed internally; this is a bug")));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault)
}

/// Runs work on the pool.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| {
        let (pool, (sender, receiver)) = (pool()?, mpsc::sync_channel(1));
        pool.interrupt.set(false);
        pool.threads.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(guarded(work))));
            loop {
                match receiver.recv_timeout(SIGNAL_POLL) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(invalid("the work was lost"));
                    }
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| pool.interrupt.set(true))?,
                }
            }
        })
    })
}

/// As [`run`], but on the calling thread if the work's `size` is small.
pub fn run_sized<T: Send>(
    py: Python<'_>,
    size: f64,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if size > SMALL {
        return run(py, work);
    }
    roughfit_compute::never_use_threads_from_here();
    py.detach(|| guarded(work))
}

#[pyfunction]
pub fn set_threads(count: usize) {
    THREADS.store(count, Ordering::Relaxed);
}

/// For benchmarks: keeps this thread, and the pools, from using AVX-512.
#[pyfunction]
pub fn hold_to_avx2(held: bool) {
    HELD_TO_AVX2.store(held, Ordering::Relaxed);
    level().hold_this_thread();
}

#[pyfunction]
pub fn get_threads() -> Result<usize> {
    Ok(pool()?.threads.current_num_threads())
}
