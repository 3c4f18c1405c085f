//! The terminal that this process runs in, reached even when a prompt captures standard output.

use std::fs::File;
use std::io::Write;

use super::output;

pub struct Terminal(Option<File>);

impl Terminal {
    pub fn open() -> Self {
        Self(
            cfg!(unix)
                .then(|| File::options().write(true).open("/dev/tty").ok())
                .flatten(),
        )
    }

    /// A number that every command in this window shares. `None` without a terminal.
    pub fn session(&self) -> Option<u32> {
        #[cfg(unix)]
        return self
            .0
            .as_ref()
            .and_then(|_| u32::try_from(rustix::process::getsid(None).ok()?.as_raw_pid()).ok());
        #[cfg(not(unix))]
        None
    }

    /// Standard output stands in where there is no terminal.
    pub fn write(&self, bytes: &[u8]) {
        if self
            .0
            .as_ref()
            .is_none_or(|mut terminal| terminal.write_all(bytes).is_err())
        {
            output::raw(bytes);
        }
    }
}
