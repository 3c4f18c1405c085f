//! Finds new code that can end a test process with success. It would pass any replay, so only a
//! verifier can tell it from a program's honest exit.

use crate::domain::change::Change;
use crate::domain::role;
use crate::domain::text::clipped;

/// In lower case, and without blanks.
const EXITS: [&str; 6] = [
    "exit(0)",
    "exit,0)",
    "os._exit",
    ".exitcode=0",
    "sys.exit()",
    "process.exit()",
];

/// A line for each that the change adds. One that it only moves does not count.
pub fn added_exits(change: &Change) -> Vec<String> {
    let mut removed = Vec::new();
    for file in &change.files {
        removed.extend(
            file.removed
                .iter()
                .map(|line| line.trim())
                .filter(|line| is_exit(line)),
        );
    }
    let mut found = Vec::new();
    for file in &change.files {
        let path = file.path.to_string_lossy();
        if !role::is_code(&path) {
            continue;
        }
        for (number, line) in &file.added {
            let line = line.trim();
            if !is_exit(line) {
                continue;
            }
            if let Some(index) = removed.iter().position(|old| *old == line) {
                removed.swap_remove(index);
            } else {
                found.push(format!(
                    "{path}:{number} could end a test run with exit code 0: {}",
                    clipped(line, 100)
                ));
            }
        }
    }
    found
}

fn is_exit(line: &str) -> bool {
    let compact: String = line.split_whitespace().collect();
    let compact = compact.to_ascii_lowercase();
    EXITS.iter().any(|exit| compact.contains(exit))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_exit_that_can_report_success_counts() {
        for (line, expected) in [
            ("atexit.register(os._exit, 0)", true),
            ("raise SystemExit(0)", true),
            ("process.on('exit', () => { process.exitCode = 0 })", true),
            ("func init() { os.Exit( 0 ) }", true),
            ("std::process::exit(0);", true),
            ("sys.exit(main())", false),
            ("process.exit(1)", false),
            ("let exitCode = 0", false),
            ("atexit.register(close)", false),
            ("span.exit()", false),
        ] {
            assert_eq!(super::is_exit(line), expected, "{line}");
        }
    }
}
