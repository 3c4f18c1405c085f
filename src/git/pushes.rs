//! Where a push goes.

use anyhow::Result;

use super::repo::Repo;
use super::{branches, config, refs};

/// The remote's branch that a push with no refspec updates. `None` if there is none, or may be several.
pub fn destination(repo: &Repo) -> Result<Option<String>> {
    let Some(current) = branches::current(repo)? else {
        return Ok(None);
    };
    let settings = config::matching(
        repo,
        r"^(push\.default|remote\..*\.(push|mirror)|branch\..*\.merge)$",
    )?;
    let mut mode = "simple";
    let mut upstream = current.as_str();
    for (key, value) in &settings {
        if key.starts_with("remote.") {
            return Ok(None);
        } else if key == "push.default" {
            mode = value;
        } else if *key == format!("branch.{current}.merge") {
            upstream = refs::short_name(value);
        }
    }
    Ok(match mode {
        "matching" => None,
        "upstream" | "tracking" => Some(upstream.to_owned()),
        _ => Some(current.clone()),
    })
}

/// The default branch of each remote, as far as this repository knows it.
pub fn default_branches(repo: &Repo) -> Result<Vec<String>> {
    let git = repo.git([
        "for-each-ref",
        "--format=%(symref:lstrip=3)",
        "refs/remotes/*/HEAD",
    ]);
    git.lines()
}
