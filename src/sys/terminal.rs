//! The terminal that this process runs in, reached even when a prompt captures standard output.

use std::fs::File;
use std::io::Write;

use super::output;

pub struct Terminal(Option<File>);

impl Terminal {
    pub fn open() -> Self {
        if cfg!(unix) {
            Self(File::options().write(true).open("/dev/tty").ok())
        } else {
            Self(None)
        }
    }

    /// A number that every command in this window shares. `None` without a terminal.
    pub fn session(&self) -> Option<u32> {
        #[cfg(unix)]
        if self.0.is_some() {
            let leader = rustix::process::getsid(None).ok()?;
            return u32::try_from(leader.as_raw_pid()).ok();
        }
        None
    }

    /// Writes to standard output where there is no terminal.
    pub fn write(&self, bytes: &[u8]) {
        if let Some(mut terminal) = self.0.as_ref()
            && let Ok(()) = terminal.write_all(bytes)
        {
            return;
        }
        output::raw(bytes);
    }
}
