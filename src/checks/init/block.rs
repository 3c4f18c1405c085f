//! gate's own lines inside somebody else's file. Taking them out gives back the file as it was, byte for byte.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::step::Action;
use crate::sys::files;

pub const BEGIN: &str = "gate:begin";
pub const END: &str = "gate:end";

#[derive(Debug)]
pub struct MarkedFile {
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

impl MarkedFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = match fs::read_to_string(path) {
            Ok(text) => Some(text),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error).context(format!("cannot read {}", path.display())),
        };
        let block = find_block(text.as_deref().unwrap_or_default())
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
        Some(&self.text()[self.block.clone()?])
    }

    /// Writes `block`, whose lines all end in a line break, over the one that is there or else at `position`.
    pub fn write_block(&self, block: &str, position: Position) -> Result<Action> {
        let text = self.text_with(block, position);
        if text == self.text() {
            return Ok(Action::Kept);
        }
        files::write_user_file(&self.path, text.as_bytes())?;
        match self.text {
            Some(_) => Ok(Action::Updated),
            None => Ok(Action::Created),
        }
    }

    /// `None` if there is no block. A file that held nothing else is deleted.
    pub fn remove_block(&self, position: Position) -> Result<Option<Action>> {
        let Some(rest) = self.text_without(position) else {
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

    pub(super) fn text_with(&self, block: &str, position: Position) -> String {
        let text = self.text();
        let eol = self.line_end();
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
            // The file still ends with no line break, which is how `text_without` knows to give it none.
            (None, Position::End) => format!("{text}{eol}{eol}{}", block.trim_end()),
        }
    }

    pub(super) fn text_without(&self, position: Position) -> Option<String> {
        let text = self.text();
        let block = self.block.clone()?;
        let eol = self.line_end();
        let mut before = &text[..block.start];
        if position == Position::End
            && let Some(above_blank_line) = before.strip_suffix(eol)
            && above_blank_line.ends_with('\n')
        {
            before = above_blank_line;
            if !text[block.clone()].ends_with('\n') {
                before = before.strip_suffix(eol).unwrap_or(before);
            }
        }
        Some([before, &text[block.end..]].concat())
    }

    fn line_end(&self) -> &'static str {
        match self.text().split('\n').next() {
            Some(first_line) if first_line.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }
}

/// The lines that are a comment starting with `marker`.
fn marker_lines(text: &str, marker: &str) -> Vec<Range<usize>> {
    let openings = [format!("# {marker}"), format!("<!-- {marker}")];
    let mut found = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let line = line.trim_start_matches('\u{feff}');
        if openings.iter().any(|opening| line.starts_with(opening)) {
            found.push(end - line.len()..end);
        }
    }
    found
}

fn find_block(text: &str) -> Result<Option<Range<usize>>> {
    let begins = marker_lines(text, BEGIN);
    let ends = marker_lines(text, END);
    match (begins.as_slice(), ends.as_slice()) {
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

    fn marked(text: &str) -> MarkedFile {
        MarkedFile {
            path: PathBuf::new(),
            text: Some(text.to_owned()),
            block: find_block(text).unwrap(),
        }
    }

    #[test]
    fn a_block_goes_in_once_and_comes_out_without_a_trace() {
        const BLOCK: &str = "# gate:begin\nours\n# gate:end\n";
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let eol = random.choice(["\n", "\r\n"]).unwrap();
            let pieces = ["#!/bin/bash", "é", "say gate:begin", " ", eol, eol, "\n"];
            let text: String = (0..random.usize(1..8))
                .map(|_| random.choice(pieces).unwrap())
                .collect();
            for position in [Position::Script, Position::End] {
                let once = marked(&text).text_with(BLOCK, position);
                assert_eq!(marked(&once).text_with(BLOCK, position), once);
                assert_eq!(
                    marked(&once).text_without(position).as_ref(),
                    Some(&text),
                    "{once:?}"
                );
            }
        }
    }
}
