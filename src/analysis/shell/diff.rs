//! The paths that a unified diff changes. Hunks are counted off, so a removed line that starts with `-- ` is no header.

use super::value::{base_name, unescape};

/// `strip` is the number of leading folders to drop, as in `patch -p1`. Without it only the file's name is kept.
pub fn paths(diff: &str, strip: Option<usize>) -> Vec<String> {
    let stripped = |path: &str| match strip {
        Some(count) => path
            .splitn(count.saturating_add(1), '/')
            .last()
            .unwrap_or(path)
            .to_owned(),
        None => base_name(path).to_owned(),
    };
    let mut paths = Vec::new();
    let (mut old_lines, mut new_lines) = (0usize, 0usize);
    let mut lines = diff.trim_start_matches('\u{FEFF}').lines().peekable();
    while let Some(line) = lines.next() {
        let opens_file =
            line.starts_with("--- ") && lines.peek().is_some_and(|next| next.starts_with("+++ "));
        // Models miscount hunks, and `git apply --recount` forgives them: a whole header ends a hunk early.
        let is_header = opens_file
            && lines
                .clone()
                .nth(1)
                .is_some_and(|third| third.starts_with("@@"));
        if let Some(ranges) = line.strip_prefix("@@ ") {
            let mut lengths = ranges.split(' ').map(|range| {
                range
                    .split_once(',')
                    .map_or(1, |(_, n)| n.parse().unwrap_or(0))
            });
            (old_lines, new_lines) = (lengths.next().unwrap_or(0), lengths.next().unwrap_or(0));
        } else if let Some(pair) = line.strip_prefix("diff --git ") {
            // This line is the only one that names a file whose mode alone changes.
            paths.extend(
                pair.rsplit_once(" b/")
                    .map(|(_, path)| stripped(&format!("b/{path}"))),
            );
        } else if let Some(path) = ["rename from ", "rename to ", "copy to "]
            .iter()
            .find_map(|key| line.strip_prefix(key))
        {
            paths.push(unquoted(path));
        } else if is_header || opens_file && old_lines == 0 && new_lines == 0 {
            let names =
                [line, lines.next().unwrap_or_default()].map(|header| unquoted(&header[4..]));
            paths.extend(
                names
                    .iter()
                    .filter(|name| *name != "/dev/null")
                    .map(|name| stripped(name)),
            );
        } else {
            old_lines = old_lines.saturating_sub((!line.starts_with(['+', '\\'])).into());
            new_lines = new_lines.saturating_sub((!line.starts_with(['-', '\\'])).into());
        }
    }
    paths.dedup();
    paths
}

/// A header's path, without the time after a tab or git's quoting.
fn unquoted(field: &str) -> String {
    let path = field.split('\t').next().unwrap_or(field).trim_end();
    path.strip_prefix('"')
        .and_then(|path| path.strip_suffix('"'))
        .map_or(path.into(), unescape)
}

#[cfg(test)]
mod tests {
    use super::paths;

    #[test]
    fn headers_name_paths_and_hunks_do_not() {
        let cases: [(&str, Option<usize>, &[&str]); 8] = [
            (
                "--- a/x/y\n+++ b/x/y\n@@ -1 +1 @@\n-a\n+b\n",
                Some(1),
                &["x/y"],
            ),
            (
                "--- a/x/y\r\n+++ b/x/y\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n",
                None,
                &["y"],
            ),
            (
                "--- x/y\t2026-01-01\n+++ x/y\t2026-01-02\n",
                Some(0),
                &["x/y"],
            ),
            (
                "--- /dev/null\n+++ \"b/a b\"\n@@ -0,0 +1 @@\n+a\n",
                Some(1),
                &["a b"],
            ),
            (
                "--- a/q\n+++ b/q\n@@ -1,2 +1,2 @@\n--- a/no\n+++ b/no\n same\n",
                Some(1),
                &["q"],
            ),
            (
                "--- a/q\n+++ b/q\n@@ -1,9 +1,9 @@\n-a\n--- a/r\n+++ b/r\n@@ -1 +1 @@\n",
                Some(1),
                &["q", "r"],
            ),
            (
                "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n",
                Some(1),
                &["run"],
            ),
            (
                "diff --git a/old b/new\nrename from old\nrename to new\n",
                Some(1),
                &["new", "old", "new"],
            ),
        ];
        for (diff, strip, expected) in cases {
            assert_eq!(paths(diff, strip), expected, "{diff}");
        }
    }
}
