//! lefthook rewrites its scripts whenever its configuration changes, but each one sources the file that `rc` names.

use std::path::PathBuf;

use anyhow::Result;

use super::block::{BEGIN, END, MarkedFile, Position};
use super::script::{self, HOOKS};
use super::step::{Action, Step};
use crate::git::Repo;
use crate::sys::files;

/// In the shared git folder, so that it is in every worktree, and a clone with no `gate init` has nothing to source.
const RC_FILE: &str = "gate/lefthook.sh";

pub fn install(repo: &Repo) -> Result<Option<Step>> {
    let Some(path) = config_file(repo) else {
        return Ok(None);
    };
    let file = MarkedFile::read(&path)?;
    let extension = path.extension().unwrap_or_default();
    let is_yaml = extension == "yml" || extension == "yaml";
    let sets_rc = file.text().lines().any(|line| line.starts_with("rc:"));
    if file.block().is_none() && (!is_yaml || sets_rc) {
        let note =
            "gate cannot set `rc` here, so repeat `gate init` whenever lefthook rewrites its hooks";
        return Ok(Some(Step::new(repo, Action::Kept, &path).with_note(note)));
    }
    files::write_state(&repo.common_dir.join(RC_FILE), rc_script().as_bytes())?;
    let block = format!(
        "# {BEGIN} (written by `gate init`)\nrc: '\"$(git rev-parse --git-common-dir)/{RC_FILE}\"'\n# {END}\n"
    );
    let action = file.write_block(&block, Position::End)?;
    Ok(Some(Step::new(repo, action, &path)))
}

/// It calls gate for whichever hook sources it.
fn rc_script() -> String {
    let mut text = String::from("case \"${0##*/}\" in\n");
    for hook in HOOKS {
        text += &format!("{hook})\n{};;\n", script::block(hook, false));
    }
    text + "esac\n"
}

pub fn remove(repo: &Repo) -> Result<Option<Step>> {
    let _ = std::fs::remove_file(repo.common_dir.join(RC_FILE));
    let Some(path) = config_file(repo) else {
        return Ok(None);
    };
    let action = MarkedFile::read(&path)?.remove_block(Position::End)?;
    Ok(action.map(|action| Step::new(repo, action, &path)))
}

/// Whether this hook script reaches gate through `rc`.
pub fn is_called_by(repo: &Repo, script: &str) -> bool {
    script.contains(RC_FILE) && repo.common_dir.join(RC_FILE).exists()
}

fn config_file(repo: &Repo) -> Option<PathBuf> {
    for stem in ["lefthook", ".lefthook", ".config/lefthook"] {
        for extension in ["yml", "yaml", "toml", "json", "jsonc"] {
            let file = repo.root.join(format!("{stem}.{extension}"));
            if file.exists() {
                return Some(file);
            }
        }
    }
    None
}
