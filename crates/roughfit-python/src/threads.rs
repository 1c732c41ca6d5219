//! Running work without the GIL, in a way that Ctrl-C stops and that survives a fork.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use roughfit_compute::{Interrupt, Level, poll_on_this_thread};

use crate::error::{Failure, Result, invalid};

/// Less work than this, in multiply-adds, is over before a pool could wake.
const SMALL: f64 = 1.2e6;
const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// On the calling thread, the clock is read at every so many checkpoints.
const CHECKPOINTS_PER_POLL: u32 = 16;

/// 0 leaves the choice to [`allowed_threads`].
static THREADS: AtomicUsize = AtomicUsize::new(0);

static HELD_TO_AVX2: AtomicBool = AtomicBool::new(false);

fn level() -> Level {
    if HELD_TO_AVX2.load(Ordering::Relaxed) { Level::Common } else { Level::Widest }
}

/// The threads that this process may use. Dask and joblib set `OMP_NUM_THREADS` in their workers,
/// to each one's share of the machine.
fn allowed_threads() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
    let variable = |name| std::env::var(name).ok()?.parse::<NonZeroUsize>().ok().map(usize::from);
    match THREADS.load(Ordering::Relaxed) {
        0 => variable("RAYON_NUM_THREADS")
            .or_else(|| variable("OMP_NUM_THREADS").map(|share| share.min(cores)))
            .unwrap_or(cores),
        chosen => chosen,
    }
}

/// A call on a pool. Those that several Python threads make at once share the process's threads.
struct Call {
    threads: usize,
}

static RUNNING_CALLS: AtomicUsize = AtomicUsize::new(0);
/// The process that they run in, since a fork ends them.
static PROCESS_OF_CALLS: AtomicU32 = AtomicU32::new(0);

impl Call {
    /// Needs the GIL, which keeps two first calls apart.
    fn begin(_: Python<'_>) -> Self {
        if PROCESS_OF_CALLS.swap(std::process::id(), Ordering::Relaxed) != std::process::id() {
            RUNNING_CALLS.store(0, Ordering::Relaxed);
        }
        let calls = RUNNING_CALLS.fetch_add(1, Ordering::Relaxed) + 1;
        Self { threads: allowed_threads().div_ceil(calls) }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        RUNNING_CALLS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Each Python thread has its own pool, so that an interrupt stops no other thread's work.
struct Pool {
    threads: rayon::ThreadPool,
    interrupt: Interrupt,
    /// What it was made for.
    process: u32,
    level: Level,
}

fn pool(count: usize) -> Result<Rc<Pool>> {
    thread_local! {
        static POOL: RefCell<Option<Rc<Pool>>> = const { RefCell::new(None) };
    }
    let process = std::process::id();
    let level = level();
    POOL.with_borrow_mut(|slot| {
        match slot.take() {
            // After a fork its threads are gone, and it cannot be shut down.
            Some(pool) if pool.process != process => std::mem::forget(pool),
            Some(pool) if pool.level == level && pool.threads.current_num_threads() == count => {
                return Ok(Rc::clone(slot.insert(pool)));
            }
            _ => {}
        }
        let interrupt = Interrupt::default();
        let watched = interrupt.clone();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).start_handler(move |_| {
            watched.watch_on_this_thread();
            level.hold_this_thread();
        });
        let threads =
            builder.build().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        Ok(Rc::clone(slot.insert(Rc::new(Pool { threads, interrupt, process, level }))))
    })
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let fault =
        |_| Err(Failure(PyRuntimeError::new_err("roughfit failed internally; this is a bug")));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault)
}

/// Runs work on the pool.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let call = Call::begin(py);
    py.detach(|| {
        let pool = pool(call.threads)?;
        let (sender, receiver) = mpsc::sync_channel(1);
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

/// Runs work that takes no threads, on the calling one.
pub fn run_here<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    run_sized(py, 0.0, work)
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
    // Sizes do not foretell all work: one segment of a kernel, or one step, may need many parts.
    WATCH.set(Watch::default());
    poll_on_this_thread(Some(is_interrupted));
    let result = py.detach(|| guarded(work));
    poll_on_this_thread(None);
    WATCH.take().signal.map_or(result, |signal| Err(signal.into()))
}

/// What work on the calling thread knows of signals.
#[derive(Default)]
struct Watch {
    checkpoints: u32,
    last_poll: Option<Instant>,
    /// What a signal's handler raised.
    signal: Option<PyErr>,
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::default();
}

fn is_interrupted() -> bool {
    let is_due = WATCH.with_borrow_mut(|watch| {
        watch.checkpoints = watch.checkpoints.wrapping_add(1);
        watch.checkpoints.is_multiple_of(CHECKPOINTS_PER_POLL)
            && watch.last_poll.get_or_insert_with(Instant::now).elapsed() > SIGNAL_POLL
    });
    if !is_due {
        return false;
    }
    // A handler may call this package, which starts a watch of its own and ends the polling.
    let signal = Python::attach(|py| py.check_signals()).err();
    let is_interrupted = signal.is_some();
    WATCH.set(Watch { checkpoints: 0, last_poll: Some(Instant::now()), signal });
    poll_on_this_thread(Some(self::is_interrupted));
    is_interrupted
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
pub fn get_threads() -> usize {
    allowed_threads()
}
