//! `GATE_LOG=debug`: says on standard error what gate is doing. It costs one flag check when off.

use std::fmt;
use std::sync::OnceLock;

use super::{env, output};
use crate::domain::text::one_line;

pub fn is_on() -> bool {
    static IS_ON: OnceLock<bool> = OnceLock::new();
    *IS_ON.get_or_init(|| match env::raw("GATE_LOG") {
        Some(level) => level.eq_ignore_ascii_case("debug"),
        None => false,
    })
}

/// Prints one line. Call it through [`debug!`].
pub fn print(message: fmt::Arguments<'_>) {
    let message = message.to_string();
    output::note(format!("gate: debug: {}", one_line(&message)));
}

/// Takes what `format!` takes, and evaluates none of it when tracing is off. Never pass a secret or a file's content.
macro_rules! debug {
    ($($message:tt)*) => {
        if $crate::sys::trace::is_on() {
            $crate::sys::trace::print(format_args!($($message)*));
        }
    };
}

pub(crate) use debug;
