//! `gate init`

use anyhow::Result;
use serde_json::json;

use crate::checks::Options;
use crate::checks::init::{self, Action, Step, Trial};
use crate::checks::rules::Rules;
use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::git::Repo;
use crate::sys::{output, signals};

/// How many changed files are named.
const MAX_LISTED: usize = 8;

/// Set this repository up: detect and try its checks, and install the git hooks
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
    let (steps, trial) = if args.remove {
        (init::remove(&repo, args.force)?, Trial::default())
    } else {
        // Ctrl-C skips the checks that are still to be tried.
        signals::catch();
        let options = Options {
            progress: !args.json,
            ..Options::default()
        };
        init::install(&repo, args.force, options)?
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
        output::json(&json!({"steps": steps, "checks": checks, "trial": trial}))?;
    } else if steps.is_empty() {
        output::line("There was nothing to remove.");
    } else if !args.remove {
        output::line("");
        super::info::show_checks(&checks);
        super::check::warn_of_problems(&repo);
        show_trial(&trial);
        show_what_to_commit(&steps);
    }
    if steps.iter().any(|step| step.action == Action::Conflict) {
        return Ok(Exit::Failed);
    }
    Ok(Exit::Fine)
}

fn show_what_to_commit(steps: &[Step]) {
    let mut written = Vec::new();
    for step in steps {
        let file = step.file.replace('\\', "/");
        let is_shared = [".gate/config.toml", "AGENTS.md"].contains(&file.as_str());
        if is_shared && matches!(step.action, Action::Created | Action::Updated) {
            written.push(file);
        }
    }
    if !written.is_empty() {
        output::line(format!("\nNext: commit {}.", written.join(" and ")));
    }
}

fn show_trial(trial: &Trial) {
    if !trial.already_failing.is_empty() {
        output::line(format!(
            "\nNot passing yet: {}. Each blocks no commit or push until it has passed once. A loop or a run must make it pass.",
            one_line(&trial.already_failing.join(", "))
        ));
    }
    if !trial.left_out.is_empty() {
        output::line("");
    }
    for left_out in &trial.left_out {
        let check = &left_out.check;
        output::line(one_line(&format!(
            "Left out {} (`{}`): {}.",
            check.name, check.run, left_out.reason
        )));
        if let Some(install) = &left_out.install {
            output::line(format!(
                "  `{install}` installs the package's dependencies."
            ));
        }
        output::line(
            "  Once it is installed, run `gate init --force` or uncomment the check in .gate/config.toml.",
        );
    }
    if !trial.changed_files.is_empty() {
        let mut names = Vec::new();
        for file in trial.changed_files.iter().take(MAX_LISTED) {
            names.push(file.to_string_lossy().into_owned());
        }
        if trial.changed_files.len() > MAX_LISTED {
            names.push(format!(
                "and {} more",
                trial.changed_files.len() - MAX_LISTED
            ));
        }
        output::line(format!(
            "\nChanged while the checks ran: {}. Commit or ignore what a check writes, or it runs again each time.",
            one_line(&names.join(", "))
        ));
    }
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
