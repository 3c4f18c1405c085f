//! gate's own lines inside somebody else's file. Taking them out gives back the file as it was, byte for byte.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Action;
use crate::sys::files;

pub const BEGIN: &str = "gate:begin";
pub const END: &str = "gate:end";

#[derive(Debug)]
pub struct Marked {
    path: PathBuf,
    /// `None` if there is no such file.
    text: Option<String>,
    /// From the start of the block's first line to the end of its last.
    block: Option<Range<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Below the `#!` line, so that an `exit` or `exec` further down cannot skip it.
    Script,
    End,
}

const SHEBANG: &str = "#!/bin/sh\n";

impl Marked {
    pub fn read(path: &Path) -> Result<Self> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let block = find(text.as_deref().unwrap_or_default())
            .with_context(|| format!("conflict in {}", path.display()))?;
        Ok(Self {
            path: path.to_owned(),
            text,
            block,
        })
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn block(&self) -> Option<&str> {
        self.block.clone().map(|block| &self.text()[block])
    }

    /// Writes `block`, whose lines all end in a line break, over the one that is there or else at `position`.
    pub fn put(&self, block: &str, position: Position) -> Result<Action> {
        let text = self.with(block, position);
        if text == self.text() {
            return Ok(Action::Kept);
        }
        files::write_user_file(&self.path, text.as_bytes())?;
        Ok(if self.text.is_some() {
            Action::Updated
        } else {
            Action::Created
        })
    }

    /// `None` if there is no block. A file that held nothing else is deleted.
    pub fn take_out(&self, position: Position) -> Result<Option<Action>> {
        let Some(rest) = self.without(position) else {
            return Ok(None);
        };
        if ["", SHEBANG].contains(&rest.as_str()) && !self.path.is_symlink() {
            fs::remove_file(&self.path)
                .with_context(|| format!("cannot remove {}", self.path.display()))?;
            return Ok(Some(Action::Removed));
        }
        files::write_user_file(&self.path, rest.as_bytes())?;
        Ok(Some(Action::Updated))
    }

    fn with(&self, block: &str, position: Position) -> String {
        let (text, eol) = (self.text(), self.line_end());
        let block = block.replace('\n', eol);
        match (&self.block, position) {
            (Some(old), _) => {
                let block = if text[old.clone()].ends_with('\n') {
                    &block
                } else {
                    block.trim_end()
                };
                [&text[..old.start], block, &text[old.end..]].concat()
            }
            (None, Position::Script) if text.is_empty() => format!("{SHEBANG}{block}"),
            (None, Position::Script) => match text.split_once('\n') {
                Some((first, rest)) if first.starts_with("#!") => format!("{first}\n{block}{rest}"),
                _ => format!("{block}{text}"),
            },
            (None, Position::End) if text.is_empty() => block,
            (None, Position::End) if text.ends_with('\n') => format!("{text}{eol}{block}"),
            // The file still ends with no line break, which is how `without` knows to give it none.
            (None, Position::End) => format!("{text}{eol}{eol}{}", block.trim_end()),
        }
    }

    fn without(&self, position: Position) -> Option<String> {
        let (text, block, eol) = (self.text(), self.block.clone()?, self.line_end());
        let mut before = &text[..block.start];
        if position == Position::End && before.ends_with(&eol.repeat(2)) {
            let added = if text[block.clone()].ends_with('\n') {
                1
            } else {
                2
            };
            before = &before[..before.len() - added * eol.len()];
        }
        Some([before, &text[block.end..]].concat())
    }

    fn line_end(&self) -> &'static str {
        if self
            .text()
            .split_once('\n')
            .is_some_and(|(first, _)| first.ends_with('\r'))
        {
            "\r\n"
        } else {
            "\n"
        }
    }
}

fn find(text: &str) -> Result<Option<Range<usize>>> {
    let lines_with = |marker: &str| -> Vec<Range<usize>> {
        let mut end = 0;
        let marked = |line: &str| {
            end += line.len();
            let comment = line.trim_start_matches('\u{feff}');
            let is_marker = ["# ", "<!-- "]
                .iter()
                .any(|opener| comment.starts_with(&format!("{opener}{marker}")));
            is_marker.then(|| end - comment.len()..end)
        };
        text.split_inclusive('\n').filter_map(marked).collect()
    };
    match (lines_with(BEGIN).as_slice(), lines_with(END).as_slice()) {
        ([], []) => Ok(None),
        ([begin], [end]) if begin.start < end.start => Ok(Some(begin.start..end.end)),
        _ => bail!(
            "its `{BEGIN}` and `{END}` lines are not one pair; delete gate's block and try again"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(text: &str) -> Marked {
        Marked {
            path: PathBuf::new(),
            text: Some(text.to_owned()),
            block: find(text).unwrap(),
        }
    }

    #[test]
    fn a_block_goes_in_once_and_comes_out_without_a_trace() {
        const BLOCK: &str = "# gate:begin\nours\n# gate:end\n";
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let eol = random.choice(["\n", "\r\n"]).unwrap();
            let pieces = ["#!/bin/bash", "é", "say gate:begin", " ", eol, eol];
            let text: String = (0..random.usize(1..8))
                .map(|_| random.choice(pieces).unwrap())
                .collect();
            for position in [Position::Script, Position::End] {
                let once = marked(&text).with(BLOCK, position);
                assert_eq!(marked(&once).with(BLOCK, position), once);
                assert_eq!(
                    marked(&once).without(position).as_ref(),
                    Some(&text),
                    "{once:?}"
                );
            }
        }
    }
}
