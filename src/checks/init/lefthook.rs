//! lefthook rewrites its scripts whenever its configuration changes, but each one sources the file that `rc` names.

use std::path::PathBuf;

use anyhow::Result;

use super::block::{BEGIN, END, Marked, Position};
use super::script::{self, HOOKS};
use super::{Action, Step};
use crate::git::Repo;
use crate::sys::files;

/// In the shared git folder, so that it is in every worktree, and a clone with no `gate init` has nothing to source.
const RC_FILE: &str = "gate/lefthook.sh";

pub fn install(repo: &Repo) -> Result<Option<Step>> {
    let Some(path) = config_file(repo) else {
        return Ok(None);
    };
    let file = Marked::read(&path)?;
    let is_yaml = path
        .extension()
        .is_some_and(|ending| ending == "yml" || ending == "yaml");
    if file.block().is_none()
        && (!is_yaml || file.text().lines().any(|line| line.starts_with("rc:")))
    {
        let note =
            "gate cannot set `rc` here, so repeat `gate init` whenever lefthook rewrites its hooks";
        return Ok(Some(Step::new(repo, Action::Kept, &path).noting(note)));
    }
    let cases: String = HOOKS
        .iter()
        .map(|hook| format!("{hook})\n{};;\n", script::block(hook, false)))
        .collect();
    files::write_state(
        &repo.common_dir.join(RC_FILE),
        format!("case \"${{0##*/}}\" in\n{cases}esac\n").as_bytes(),
    )?;
    let block = format!(
        "# {BEGIN} (written by `gate init`)\nrc: '\"$(git rev-parse --git-common-dir)/{RC_FILE}\"'\n# {END}\n"
    );
    Ok(Some(Step::new(
        repo,
        file.put(&block, Position::End)?,
        &path,
    )))
}

pub fn remove(repo: &Repo) -> Result<Option<Step>> {
    let _ = std::fs::remove_file(repo.common_dir.join(RC_FILE));
    let Some(path) = config_file(repo) else {
        return Ok(None);
    };
    Ok(Marked::read(&path)?
        .take_out(Position::End)?
        .map(|action| Step::new(repo, action, &path)))
}

/// Whether this hook script reaches gate through `rc`.
pub fn is_called_by(repo: &Repo, script: &str) -> bool {
    script.contains(RC_FILE) && repo.common_dir.join(RC_FILE).exists()
}

fn config_file(repo: &Repo) -> Option<PathBuf> {
    let names = |stem| {
        ["yml", "yaml", "toml", "json", "jsonc"]
            .map(|ending| repo.root.join(format!("{stem}.{ending}")))
    };
    ["lefthook", ".lefthook", ".config/lefthook"]
        .into_iter()
        .flat_map(names)
        .find(|file| file.exists())
}
