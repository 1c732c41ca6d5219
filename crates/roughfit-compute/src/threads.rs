//! Threads for the jobs that are large enough to gain from them.

use rayon::prelude::*;

/// Waking a pool takes about as long as this many cycles of work.
const WAKE_CYCLES: f64 = 2e5;

/// Whether a job of roughly `cycles` finishes sooner on the pool than on the calling thread.
pub fn worth_threads(cycles: f64) -> bool {
    cycles > WAKE_CYCLES && !ALONE.get()
}

thread_local! {
    static ALONE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Keeps all later work of the calling thread on that thread. A host that may fork needs this
/// for work outside its own pools, because rayon's global pool does not survive a fork.
pub fn never_use_threads_from_here() {
    ALONE.set(true);
}

/// The number of threads that [`for_each`] may use from here.
pub fn threads() -> usize {
    if ALONE.get() { 1 } else { rayon::current_num_threads() }
}

/// Runs every task, on all cores if their total of `cycles` is [`worth_threads`].
///
/// Tasks that run one after another share a scratch value. If several fail, the error is the
/// earliest task's, whatever the number of threads.
///
/// ```
/// let mut squares = [1, 2, 3];
/// roughfit_compute::for_each(squares.iter_mut(), 3.0, |_: &mut (), x| Ok::<_, ()>(*x *= *x))?;
/// assert_eq!(squares, [1, 4, 9]);
/// # Ok::<(), ()>(())
/// ```
pub fn for_each<Task: Send, Scratch: Default, Error: Send>(
    tasks: impl IntoIterator<Item = Task>,
    cycles: f64,
    run: impl Fn(&mut Scratch, Task) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let mut scratch = Scratch::default();
    let run = |scratch: &mut Scratch, task| {
        crate::checkpoint();
        run(scratch, task)
    };
    if !worth_threads(cycles) {
        return tasks.into_iter().try_for_each(|task| run(&mut scratch, task));
    }
    let tasks: Vec<Task> = tasks.into_iter().collect();
    if tasks.len() == 1 {
        return tasks.into_iter().try_for_each(|task| run(&mut scratch, task));
    }
    // Threads pull runs of tasks from one queue, so each makes a single scratch value.
    let threads = rayon::current_num_threads().min(tasks.len());
    let run_length = tasks.len().div_ceil(threads.max(1) * 64);
    let queue = std::sync::Mutex::new(tasks.into_iter().enumerate());
    let lock = || queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let worker = |_| {
        let (mut scratch, mut taken) = (Scratch::default(), Vec::new());
        loop {
            taken.extend(lock().by_ref().take(run_length));
            if taken.is_empty() {
                return None;
            }
            for (index, task) in taken.drain(..) {
                if let Err(error) = run(&mut scratch, task) {
                    lock().by_ref().for_each(drop);
                    return Some((index, error));
                }
            }
        }
    };
    let failure = (0..threads).into_par_iter().filter_map(worker).min_by_key(|&(index, _)| index);
    failure.map_or(Ok(()), |(_, error)| Err(error))
}
