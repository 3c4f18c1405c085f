//! Looks several git objects up with one process.

use anyhow::{Context, Result};

use crate::git::Repo;

#[derive(Debug, Clone)]
pub struct Object {
    pub id: String,
    pub body: Vec<u8>,
}

/// `None` for each name that leads nowhere.
pub fn read<const N: usize>(repo: &Repo, names: [&str; N]) -> Result<[Option<Object>; N]> {
    let output = repo
        .git(["cat-file", "--batch", "--follow-symlinks"])
        .input(names.join("\n") + "\n")
        .bytes()?;
    let mut rest = output.as_slice();
    let objects: Vec<_> = std::iter::from_fn(|| next(&mut rest)).collect();
    objects
        .try_into()
        .ok()
        .context("cannot make sense of git's objects")
}

/// A header is `id type size`, `name missing`, or for a link that leads nowhere `problem size`.
fn next(rest: &mut &[u8]) -> Option<Option<Object>> {
    let header = String::from_utf8_lossy(rest.split_off(..=memchr::memchr(b'\n', rest)?)?);
    let words: Vec<&str> = header.split_whitespace().collect();
    let Ok(size) = words.last()?.parse::<usize>() else {
        return Some(None);
    };
    let body = rest.split_off(..=size)?[..size].to_vec();
    Some((words.len() == 3).then(|| Object {
        id: words[0].to_owned(),
        body,
    }))
}
