//! Finds the value of `core.hooksPath`, in any scope or include.
//!
//! The usual case costs a few file reads. Git is started only when the value depends on something that git must decide.

use std::path::{Path, PathBuf};

use super::command::{Git, records};
use super::config_file::{Applies, ConfigFile};
use crate::sys::{env, paths, program};

const KEY: &str = "core.hookspath";

/// The value with `~` expanded. A relative one starts at `root`.
pub(super) fn configured(root: &Path, git_dir: &Path, common_dir: &Path) -> Option<PathBuf> {
    let config = read_files(git_dir, common_dir);
    let value = config.text(KEY);
    let needs_git = config.is_conditional(KEY)
        || matches!(value, Some(value) if only_git_can_expand(value))
        || may_be_set_in_environment();
    // Git refuses a repository that another user owns. The files are then the best answer.
    if needs_git && let Ok(answer) = ask_git(root) {
        return answer;
    }
    Some(env::expand_home(value?.into()))
}

/// In git's order, in which a later file wins.
fn read_files(git_dir: &Path, common_dir: &Path) -> ConfigFile {
    let mut config = ConfigFile::default();
    for file in possible_system_files() {
        config.read(&file, Applies::Maybe);
    }
    for file in global_files() {
        config.read(&file, Applies::Always);
    }
    config.read(&common_dir.join("config"), Applies::Always);
    if config.is_true("extensions.worktreeconfig") {
        config.read(&git_dir.join("config.worktree"), Applies::Always);
    }
    config
}

/// Which one git reads was decided when it was built.
fn possible_system_files() -> Vec<PathBuf> {
    if env::flag("GIT_CONFIG_NOSYSTEM") {
        return Vec::new();
    }
    if let Some(file) = env::path("GIT_CONFIG_SYSTEM") {
        return vec![file];
    }
    let mut files = vec![PathBuf::from("/etc/gitconfig")];
    if let Some(git) = program::on_path("git").first()
        && let Some(prefix) = git.ancestors().nth(2)
    {
        files.push(prefix.join("etc/gitconfig"));
    }
    files
}

fn global_files() -> Vec<PathBuf> {
    if let Some(file) = env::path("GIT_CONFIG_GLOBAL") {
        return vec![file];
    }
    let mut files = Vec::new();
    if let Some(folder) = env::path("XDG_CONFIG_HOME") {
        files.push(folder.join("git/config"));
    } else if let Some(home) = env::home() {
        files.push(home.join(".config/git/config"));
    }
    if let Some(home) = env::home() {
        files.push(home.join(".gitconfig"));
    }
    files
}

/// Such as `~name/hooks` or `%(prefix)/hooks`.
fn only_git_can_expand(value: &str) -> bool {
    value.starts_with("%(") || (value.starts_with('~') && !value.starts_with("~/"))
}

/// By `git -c`, or by the numbered variables.
fn may_be_set_in_environment() -> bool {
    let mut keys = env::text("GIT_CONFIG_PARAMETERS").unwrap_or_default();
    for number in 0.. {
        let Some(key) = env::text(&format!("GIT_CONFIG_KEY_{number}")) else {
            break;
        };
        keys.push_str(&key);
    }
    keys.make_ascii_lowercase();
    keys.contains(KEY) || keys.contains("include")
}

fn ask_git(root: &Path) -> anyhow::Result<Option<PathBuf>> {
    let printed = Git::at(root)
        .args(["config", "-z", "--type=path", "--default=", "--get", KEY])
        .bytes()?;
    Ok(records(&printed).next().map(paths::from_bytes))
}
