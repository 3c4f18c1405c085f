//! What `git clean` would remove.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::unfiltered::Unfiltered;
use crate::sys::paths;

/// The absolute paths that `git clean` with these arguments would remove if it ran in `dir`.
pub fn dry_run(git: &Unfiltered, dir: &Path, args: &[String]) -> Result<Vec<PathBuf>> {
    // The arguments come from an agent, and git reads even `--n` as the start of `--no-dry-run`.
    let args = args.iter().filter(|arg| !arg.starts_with("--n"));
    let listing = git
        .git_in(dir)
        .args(["clean", "--dry-run"])
        .args(args)
        .bytes()?;
    let mut removed = Vec::new();
    for line in listing.split(|&byte| byte == b'\n') {
        if let Some(name) = line.strip_prefix(b"Would remove ") {
            removed.push(paths::lexical(&dir.join(unquote(name))));
        }
    }
    Ok(removed)
}

/// `git clean` has no `-z`, and prints an unusual name as a C string.
fn unquote(text: &[u8]) -> PathBuf {
    let [b'"', quoted @ .., b'"'] = text else {
        return paths::from_bytes(text);
    };
    let mut name = Vec::new();
    let mut rest = quoted;
    loop {
        let (byte, length) = match *rest {
            [] => return paths::from_bytes(&name),
            [b'\\', high @ b'0'..=b'3', middle, low, ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4)
            }
            [b'\\', letter, ..] => (escaped(letter), 2),
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

fn escaped(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gits_own_escapes_are_read() {
        let quoted = br#""a\tb\n\"\\\303\251""#;
        assert_eq!(unquote(quoted), Path::new("a\tb\n\"\\é"));
        assert_eq!(unquote(b"two words"), Path::new("two words"));
    }
}
