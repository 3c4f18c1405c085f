//! How much input gate reads, and the stack that its recursive parsers get for it.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The largest hook payload, in bytes.
pub const MAX_PAYLOAD: usize = 64 << 20;

/// The largest command, script or configuration file, in bytes.
pub const MAX_TEXT: usize = 1 << 20;

/// What the calling thread can spare. Windows gives its main thread 1 MiB; Unix gives 8.
const SPARE_STACK: usize = if cfg!(windows) { 512 << 10 } else { 6 << 20 };

/// Runs a recursive parser with enough stack for `steps` levels of `frame` bytes, because an overflow cannot be caught.
///
/// A thread costs a tenth of a hook, so small input stays on the main thread. `None` means that the work panicked or
/// that the stack could not be had.
pub fn with_stack_for<T: Send>(steps: usize, frame: usize, work: impl FnOnce() -> T + Send) -> Option<T> {
    let needed = steps.saturating_mul(frame);
    if needed <= SPARE_STACK && std::thread::current().name() == Some("main") {
        return catch_unwind(AssertUnwindSafe(work)).ok();
    }
    let thread = std::thread::Builder::new().stack_size(needed.saturating_add(2 << 20));
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).ok()?.join().ok())
}
