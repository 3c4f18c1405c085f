//! A listing that is cut short says so.

use std::path::{Path, PathBuf};

use super::analyse;
use crate::analysis::shell::{Effect, Kind, World};
use crate::domain::agent_cli::AgentCli;

/// One folder, `/app`, that holds this many files of a megabyte each.
struct Crowded(usize);

impl World for Crowded {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }
    fn kind(&self, path: &Path) -> Option<Kind> {
        if path == Path::new("/app") {
            Some(Kind::Folder)
        } else {
            Some(Kind::File)
        }
    }
    fn entries(&self, _: &Path, limit: usize) -> Vec<(String, Kind)> {
        (0..self.0.min(limit))
            .map(|number| (number.to_string(), Kind::File))
            .collect()
    }
    fn text(&self, _: &Path, limit: usize) -> Option<String> {
        Some("a".repeat(limit.min(1 << 20)))
    }
    fn tracked_files(&self, _: &Path, _: &[String]) -> Option<Vec<PathBuf>> {
        None
    }
    fn agent_clis(&self) -> Vec<&'static AgentCli> {
        Vec::new()
    }
    fn is_marker(&self, _: &str) -> bool {
        false
    }
}

#[test]
fn every_listing_limit_is_reported_with_its_cause() {
    let cases = [
        (
            250_001,
            "rm *.py",
            "it looks through more than 250000 files and folders",
        ),
        (
            50_001,
            "find . -type f -exec touch {} +",
            "it acts on more than 50000 paths",
        ),
        (
            65,
            "grep -rl a . | xargs touch",
            "it picks its files by searching more than 64 MiB of text",
        ),
    ];
    for (files, command, cause) in cases {
        let effects = analyse(command, Path::new("/app"), &Crowded(files)).effects;
        assert!(
            effects.contains(&Effect::CannotTell(cause.into())),
            "{command}"
        );
    }
}

#[test]
fn a_command_in_inline_code_that_is_too_long_to_read_is_reported() {
    let long = "a".repeat(5000);
    let half = &long[..2500];
    let many = "'a', ".repeat(300);
    for (code, is_reported) in [
        (format!("os.system('rm {long}')"), true),
        (format!("subprocess.run(['rm', '{half}', '{half}'])"), true),
        (format!("subprocess.run(['rm', {many}])"), true),
        (
            format!("text = '{long}'; subprocess.run(['ls'], input=text)"),
            false,
        ),
    ] {
        let effects = super::analysed(&format!("python3 -c \"{code}\"")).effects;
        let has_report = effects
            .iter()
            .any(|effect| matches!(effect, Effect::CannotTell(_)));
        assert_eq!(has_report, is_reported, "{code:.30}");
    }
}
