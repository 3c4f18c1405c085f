//! The paths that a unified diff changes. Hunks are counted off, so a removed line that starts with `-- ` is no header.

use super::value::{base_name, unescape};

/// `strip` is the number of leading folders to drop, as in `patch -p1`. Without it only the file's name is kept.
pub fn paths(diff: &str, strip: Option<usize>) -> Vec<String> {
    let lines: Vec<&str> = diff.trim_start_matches('\u{FEFF}').lines().collect();
    let mut rest = lines.as_slice();
    let mut paths = Vec::new();
    let mut hunk = Hunk::default();
    while let [line, after @ ..] = rest {
        rest = after;
        if let Some(ranges) = line.strip_prefix("@@ ") {
            hunk = Hunk::from_ranges(ranges);
        } else if let Some(pair) = line.strip_prefix("diff --git ") {
            // This line is the only one that names a file whose mode alone changes.
            if let Some((_, path)) = pair.rsplit_once(" b/") {
                paths.push(stripped(&format!("b/{path}"), strip));
            }
        } else if let Some(path) = renamed_path(line) {
            paths.push(unquoted(path));
        } else if let Some(old) = line.strip_prefix("--- ")
            && let [next, body @ ..] = after
            && let Some(new) = next.strip_prefix("+++ ")
            // Models miscount hunks, and `git apply --recount` forgives them: a whole header ends a hunk early.
            && (hunk.is_over() || matches!(body, [first, ..] if first.starts_with("@@")))
        {
            rest = body;
            for name in [unquoted(old), unquoted(new)] {
                if name != "/dev/null" {
                    paths.push(stripped(&name, strip));
                }
            }
        } else {
            hunk.count(line);
        }
    }
    paths.dedup();
    paths
}

/// The lines of a hunk that are still to come.
#[derive(Default)]
struct Hunk {
    old_lines: usize,
    new_lines: usize,
}

impl Hunk {
    fn from_ranges(ranges: &str) -> Self {
        let mut lengths = ranges.split(' ').map(range_length);
        Self {
            old_lines: lengths.next().unwrap_or(0),
            new_lines: lengths.next().unwrap_or(0),
        }
    }

    fn is_over(&self) -> bool {
        self.old_lines == 0 && self.new_lines == 0
    }

    fn count(&mut self, line: &str) {
        if !line.starts_with(['+', '\\']) {
            self.old_lines = self.old_lines.saturating_sub(1);
        }
        if !line.starts_with(['-', '\\']) {
            self.new_lines = self.new_lines.saturating_sub(1);
        }
    }
}

fn range_length(range: &str) -> usize {
    match range.split_once(',') {
        Some((_, length)) => length.parse().unwrap_or(0),
        None => 1,
    }
}

fn renamed_path(line: &str) -> Option<&str> {
    ["rename from ", "rename to ", "copy to "]
        .iter()
        .find_map(|key| line.strip_prefix(key))
}

fn stripped(path: &str, strip: Option<usize>) -> String {
    let Some(count) = strip else {
        return base_name(path).into();
    };
    let pieces = path.splitn(count.saturating_add(1), '/');
    pieces.last().unwrap_or(path).into()
}

/// A header's path, without the time after a tab or git's quoting.
fn unquoted(field: &str) -> String {
    let path = field.split('\t').next().unwrap_or(field).trim_end();
    if let Some(opened) = path.strip_prefix('"')
        && let Some(quoted) = opened.strip_suffix('"')
    {
        return unescape(quoted);
    }
    path.into()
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
