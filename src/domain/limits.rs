//! How much input gate reads, and the stack that its recursive parsers get for it.

use std::sync::atomic::{AtomicBool, Ordering};

/// The largest hook payload, in bytes.
pub const MAX_PAYLOAD: usize = 64 << 20;

/// The largest command, script or configuration file, in bytes.
pub const MAX_TEXT: usize = 1 << 20;

/// What the calling thread can spare. Windows gives its main thread 1 MiB; Unix gives 8.
const SPARE_STACK: usize = if cfg!(windows) { 512 << 10 } else { 6 << 20 };

static ARE_PARSERS_OFF: AtomicBool = AtomicBool::new(false);

/// From now on no text can be read, which is the way past a parser that panicked. True the first time.
pub fn turn_parsers_off() -> bool {
    !ARE_PARSERS_OFF.swap(true, Ordering::Relaxed)
}

/// Runs a recursive parser with enough stack for `steps` levels of `frame` bytes, because an overflow cannot be caught.
///
/// A thread costs a tenth of a hook, so small input stays on the main thread. `None` means that the parsers are off,
/// or that the stack could not be had.
pub fn with_stack_for<T: Send>(
    steps: usize,
    frame: usize,
    work: impl FnOnce() -> T + Send,
) -> Option<T> {
    let needed = steps.saturating_mul(frame);
    if ARE_PARSERS_OFF.load(Ordering::Relaxed) {
        return None;
    }
    if needed <= SPARE_STACK && std::thread::current().name() == Some("main") {
        return Some(work());
    }
    let thread = std::thread::Builder::new().stack_size(needed.saturating_add(2 << 20));
    std::thread::scope(|scope| {
        let done = thread.spawn_scoped(scope, work).ok()?.join();
        Some(done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
