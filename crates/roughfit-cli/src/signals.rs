//! Ending on a signal, with no unfinished file left behind.

use anyhow::Result;
use roughfit_io::Output;

/// The shells' exit code for an interrupt.
const INTERRUPTED: i32 = 130;

/// Handles Ctrl-C, termination and hang-ups. A hang-up that is ignored, as under `nohup`, stays so.
pub fn clean_up_when_stopped() -> Result<()> {
    let was_ignored = ignore_hang_ups();
    ctrlc::set_handler(|| Output::abandon_all_and_exit(INTERRUPTED))?;
    if was_ignored {
        ignore_hang_ups();
    }
    Ok(())
}

/// Returns whether they were ignored already.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe interface tells whether a signal is ignored")]
fn ignore_hang_ups() -> bool {
    // SAFETY: ignoring a signal installs no code of ours, and touches no memory.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hang_ups() -> bool {
    false
}
