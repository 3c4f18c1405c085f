//! The block in `AGENTS.md`. Its first line holds a digest of the rest, which tells an old block from an edited one.

use anyhow::Result;

use super::block::{BEGIN, END, MarkedFile, Position};
use super::step::{Action, Step};
use crate::domain::text::digest;
use crate::git::Repo;

const FILE: &str = "AGENTS.md";

const TEXT: &str = "\
## Checks and commits

- Run `gate preflight` as you work, and `gate check` before you call the work done. Fix what fails; do not silence it.
- `gate info` lists the checks, the paths that you must leave alone, and the limits on a commit.
- Keep commits small, and never skip the git hooks. If a rule is in your way, tell the user.
";

pub fn install(repo: &Repo, force: bool) -> Result<Step> {
    let path = repo.root.join(FILE);
    let file = MarkedFile::read(&path)?;
    if is_edited(&file) && !force {
        return Ok(conflict(repo));
    }
    // With the blank lines that Markdown formatters ask for.
    let block = format!(
        "<!-- {BEGIN} {} (written by `gate init`) -->\n\n{TEXT}\n<!-- {END} -->\n",
        checksum(TEXT)
    );
    Ok(Step::new(
        repo,
        file.write_block(&block, Position::End)?,
        &path,
    ))
}

pub fn remove(repo: &Repo, force: bool) -> Result<Option<Step>> {
    let path = repo.root.join(FILE);
    let file = MarkedFile::read(&path)?;
    if is_edited(&file) && !force {
        return Ok(Some(conflict(repo)));
    }
    let action = file.remove_block(Position::End)?;
    Ok(action.map(|action| Step::new(repo, action, &path)))
}

fn is_edited(file: &MarkedFile) -> bool {
    let lines: Vec<&str> = file.block().unwrap_or_default().lines().collect();
    let [first, body @ .., _last] = lines.as_slice() else {
        return false;
    };
    !first.contains(&checksum(&body.join("\n")))
}

/// It ignores spacing, which Markdown formatters change.
fn checksum(text: &str) -> String {
    digest(text.split_whitespace())[..8].to_owned()
}

fn conflict(repo: &Repo) -> Step {
    Step::new(repo, Action::Conflict, &repo.root.join(FILE)).with_note(
        "someone edited gate's block; move their text out of it, then repeat with --force",
    )
}
