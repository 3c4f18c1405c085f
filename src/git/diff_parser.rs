//! Parses the output of `git diff --raw -z --patch`.
//!
//! The raw records name the files exactly. The patches follow in the same order, so their quoted names are never read.

use crate::domain::change::{Change, FileChange, Version};
use crate::sys::paths;

pub(super) fn parse(mut output: &[u8]) -> Option<Change> {
    let mut files = Vec::new();
    // For each patch to come, the position of its file in `files`.
    let mut patch_owners = Vec::new();
    while output.starts_with(b":") {
        let (file, status) = raw_record(&mut output)?;
        match status {
            // A conflict has no patch.
            "U" => continue,
            // A file that changed type, as into a link, has two.
            "T" => patch_owners.extend([files.len(); 2]),
            _ => patch_owners.push(files.len()),
        }
        files.push(file);
    }
    let patches = output.strip_prefix(b"\0").unwrap_or(output);
    read_patches(patches, &patch_owners, &mut files)?;
    Some(Change { files })
}

/// Takes one `:old_mode new_mode old_id new_id status` and its paths off the front.
fn raw_record<'a>(output: &mut &'a [u8]) -> Option<(FileChange, &'a str)> {
    let header = std::str::from_utf8(&take_field(output)?[1..]).ok()?;
    let words: Vec<&str> = header.split(' ').collect();
    let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
        return None;
    };
    let mut file = FileChange {
        old: Version::new(old_mode, old_id),
        new: Version::new(new_mode, new_id),
        ..FileChange::default()
    };
    if status.starts_with('R') {
        file.renamed_from = Some(paths::from_bytes(take_field(output)?));
    }
    file.path = paths::from_bytes(take_field(output)?);
    Some((file, status))
}

/// `None` unless there is exactly one patch for each of `owners`.
fn read_patches(patches: &[u8], owners: &[usize], files: &mut [FileChange]) -> Option<()> {
    let mut owners = owners.iter();
    let mut owner = 0;
    // The number of the next line in the new file. `None` while in a patch's header.
    let mut next_line = None;
    for line in patches.split(|&byte| byte == b'\n') {
        if line.starts_with(b"diff --git ") {
            owner = *owners.next()?;
            next_line = None;
            continue;
        }
        if line.starts_with(b"@") {
            next_line = Some(hunk_start(line)?);
            continue;
        }
        let Some(number) = &mut next_line else {
            continue;
        };
        let file = files.get_mut(owner)?;
        match line {
            [b'+', text @ ..] => {
                file.added.push((*number, lossy(text)));
                *number += 1;
            }
            [b'-', text @ ..] => file.removed.push(lossy(text)),
            // `GIT_DIFF_OPTS` can bring context lines back.
            [b' ', ..] => *number += 1,
            _ => {}
        }
    }
    if owners.next().is_some() {
        return None;
    }
    Some(())
}

/// The `c` of `@@ -a,b +c,d @@`.
fn hunk_start(header: &[u8]) -> Option<u32> {
    let header = String::from_utf8_lossy(header);
    let (_, new_range) = header.split_once('+')?;
    new_range.split([',', ' ']).next()?.parse().ok()
}

fn take_field<'a>(output: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (field, rest) = output.split_at(memchr::memchr(0, output)?);
    *output = &rest[1..];
    Some(field)
}

fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}
