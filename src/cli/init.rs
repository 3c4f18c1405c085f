//! `gate init`

use anyhow::Result;
use serde_json::json;

use crate::checks::init::{self, Action, Step};
use crate::checks::rules::Rules;
use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::git::Repo;
use crate::sys::output;

/// Set this repository up: detect its checks and install the git hooks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate init\n  gate init --remove")]
pub struct Args {
    /// Also replace or remove an edited .gate/config.toml, and an edited block in AGENTS.md
    #[arg(long)]
    force: bool,
    /// Undo what `gate init` did
    #[arg(long)]
    remove: bool,
    /// Print what was done as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("init")?;
    let repo = Repo::here()?;
    let steps = if args.remove {
        init::remove(&repo, args.force)?
    } else {
        init::install(&repo, args.force)?
    };
    if !args.json {
        for step in &steps {
            show(step);
        }
    }
    let checks = if args.remove {
        Vec::new()
    } else {
        Rules::on_disk(&repo)?.checks
    };
    if args.json {
        output::json(&json!({"steps": steps, "checks": checks}))?;
    } else if steps.is_empty() {
        output::line("There was nothing to remove.");
    } else if !args.remove {
        output::line("");
        super::info::show_checks(&checks);
        super::check::warn_of_problems(&repo);
        output::line("\nNext: run `gate check`, and commit .gate/config.toml.");
    }
    if steps.iter().any(|step| step.action == Action::Conflict) {
        return Ok(Exit::Failed);
    }
    Ok(Exit::Fine)
}

fn show(step: &Step) {
    let (style, word) = match step.action {
        Action::Created => (output::GOOD, "created "),
        Action::Updated => (output::GOOD, "updated "),
        Action::Removed => (output::GOOD, "removed "),
        Action::Kept => (output::FAINT, "kept    "),
        Action::Conflict => (output::BAD, "conflict"),
    };
    let text = match &step.note {
        Some(note) => format!("{}: {note}", step.file),
        None => step.file.clone(),
    };
    output::line(format!(
        "{} {}",
        output::styled(style, word),
        one_line(&text)
    ));
}
