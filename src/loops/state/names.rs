//! Lists of paths and names in messages.

use crate::domain::text::clipped;

const MAX_SHOWN: usize = 8;

/// The first few names, on one line.
pub fn listed<T: AsRef<str>>(names: &[T]) -> String {
    let mut shown = Vec::new();
    for name in names.iter().take(MAX_SHOWN) {
        shown.push(clipped(name.as_ref(), 200));
    }
    let shown = shown.join(", ");
    if names.len() <= MAX_SHOWN {
        return shown;
    }
    format!("{shown} and {} more", names.len() - MAX_SHOWN)
}
