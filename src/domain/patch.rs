//! The files that a patch in the `*** Begin Patch` format names.

const HEADERS: [&str; 4] = [
    "*** Add File:",
    "*** Update File:",
    "*** Delete File:",
    "*** Move to:",
];

/// Every path that the patch adds, changes, deletes or moves a file to, as written.
pub fn paths(patch: &str) -> Vec<&str> {
    let mut in_update = false;
    let mut paths = Vec::new();
    for line in patch.lines() {
        // The hosts accept an indented header, except inside an update, where a leading blank marks a context line.
        let line = if in_update { line } else { line.trim_start() };
        if let Some(path) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            in_update = line.starts_with("*** Update") || line.starts_with("*** Move");
            paths.push(path.trim());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn headers_name_files_and_content_does_not() {
        let patch = "*** Begin Patch\r\n  *** Add File: a b.txt\r\n+*** Delete File: quoted\r\n*** Update File: old\r\n\
                     *** Move to: new\r\n@@\r\n *** Add File: context\r\n*** Delete File: gone\r\n*** End Patch\r\n";
        assert_eq!(super::paths(patch), ["a b.txt", "old", "new", "gone"]);
    }
}
