//! The block in `AGENTS.md`. Its first line holds a digest of the rest, which tells an old block from an edited one.

use anyhow::Result;

use super::block::{BEGIN, END, Marked, Position};
use super::{Action, Step};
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
    let file = Marked::read(&path)?;
    if is_edited(&file) && !force {
        return Ok(conflict(repo));
    }
    let block = format!(
        "<!-- {BEGIN} {} (written by `gate init`) -->\n{TEXT}<!-- {END} -->\n",
        seal(TEXT.lines())
    );
    Ok(Step::new(repo, file.put(&block, Position::End)?, &path))
}

pub fn remove(repo: &Repo, force: bool) -> Result<Option<Step>> {
    let path = repo.root.join(FILE);
    let file = Marked::read(&path)?;
    if is_edited(&file) && !force {
        return Ok(Some(conflict(repo)));
    }
    Ok(file
        .take_out(Position::End)?
        .map(|action| Step::new(repo, action, &path)))
}

fn is_edited(file: &Marked) -> bool {
    let lines: Vec<&str> = file.block().unwrap_or_default().lines().collect();
    matches!(lines.as_slice(), [first, body @ .., _] if !first.contains(&seal(body.iter().copied())))
}

/// Blind to spacing, which Markdown formatters change.
fn seal<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    digest(lines.flat_map(str::split_whitespace))[..8].to_owned()
}

fn conflict(repo: &Repo) -> Step {
    Step::new(repo, Action::Conflict, &repo.root.join(FILE))
        .noting("someone edited gate's block; move their text out of it, then repeat with --force")
}
