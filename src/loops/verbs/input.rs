//! Limits on the text that a loop stores.

use anyhow::Result;

use crate::domain::exit::Exit;

/// In bytes.
pub const MAX_GOAL: usize = 64 << 10;
pub const MAX_MESSAGE: usize = 16 << 10;
pub const MAX_NOTE: usize = 1000;

/// Refuses text that is blank or too long. `what` names it in the error.
pub fn require_text(what: &str, text: &str, max_bytes: usize) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Exit::Refused.because(format!("{what} is empty")));
    }
    if text.len() > max_bytes {
        return Err(Exit::Refused.because(format!("{what} is longer than {max_bytes} bytes")));
    }
    Ok(())
}
