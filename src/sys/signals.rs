//! Counts Ctrl-C, SIGTERM and SIGHUP, for the verbs that want to wind down rather than die.

use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};

static COUNT: AtomicU32 = AtomicU32::new(0);

/// From now on a signal does not end gate: the caller has to watch [`count`].
pub fn catch() {
    static CAUGHT: Once = Once::new();
    // If the handler cannot be set, a signal ends gate and its jobs as it did before.
    CAUGHT.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            COUNT.fetch_add(1, Ordering::SeqCst);
        });
    });
}

/// How many signals have come since [`catch`].
pub fn count() -> u32 {
    COUNT.load(Ordering::SeqCst)
}

/// Lets gate outlive its terminal. Call it before any thread is started.
pub fn survive_hangup() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGHUP).thread_block();
}

/// Makes a write past the file size limit an error, as on a full disk, rather than the end of the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();
}
