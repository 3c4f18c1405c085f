//! git's C-style quoting of paths, for the commands that have no `-z`.

use std::path::{Path, PathBuf};

use crate::sys::paths;

/// A relative path as git spells it, with `/` between its parts.
pub fn spelled(path: &Path) -> Vec<u8> {
    path.iter()
        .map(|part| part.as_encoded_bytes())
        .collect::<Vec<_>>()
        .join(&b'/')
}

pub fn quote(path: &Path) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!(
        "\"{}\"",
        spelled(path).into_iter().map(escape).collect::<String>()
    )
}

pub fn unquote(text: &[u8]) -> PathBuf {
    let Some(inner) = text
        .strip_prefix(b"\"")
        .and_then(|text| text.strip_suffix(b"\""))
    else {
        return paths::from_bytes(text);
    };
    let (mut bytes, mut rest) = (Vec::new(), inner.iter().copied());
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => rest
                .by_ref()
                .take(2)
                .fold(first & 7, |value, digit| value << 3 | digit & 7),
            Some(letter) => (7..)
                .zip(b"abtnvfr")
                .find(|(_, known)| **known == letter)
                .map_or(letter, |(code, _)| code),
        });
    }
    paths::from_bytes(&bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gits_own_escapes_are_read() {
        assert_eq!(
            unquote(br#""a\tb\n\"\\\303\251""#),
            Path::new("a\tb\n\"\\é")
        );
        assert_eq!(unquote(b"two words"), Path::new("two words"));
    }

    #[test]
    #[cfg(unix)]
    fn any_name_survives_quoting() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let name: Vec<u8> = (0..random.usize(1..12))
                .map(|_| random.u8(1..))
                .filter(|&byte| byte != b'/')
                .collect();
            let path = paths::from_bytes(&name);
            assert_eq!(unquote(quote(&path).as_bytes()), path);
        }
    }
}
