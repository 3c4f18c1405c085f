//! `gate check`, and the way that every gate's answer is shown.

use anyhow::Result;

use crate::checks::gates::{Judgement, commit, push};
use crate::checks::{Options, rules};
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::sys::{output, signals};

/// Run the preflight checks and then the full ones, as a push does
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate check\n  gate check lint test\n  gate check --range origin/main..HEAD\n  gate check --range origin/main..HEAD --allow Makefile"
)]
pub struct Args {
    /// Run only the checks with these names
    #[arg(value_name = "NAME", conflicts_with = "range")]
    names: Vec<String>,
    /// First check every commit in A..B against the config in A, whoever made it
    #[arg(long, value_name = "A..B")]
    range: Option<String>,
    /// With --range, accept changes to this forbidden file or folder. It may be repeated
    #[arg(long, value_name = "PATH", requires = "range")]
    allow: Vec<String>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Default, clap::Args)]
pub struct Flags {
    /// Run a check even if it has already passed on this content
    #[arg(long)]
    fresh: bool,
    /// Stop at the first blocking check that fails
    #[arg(long)]
    fail_fast: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let repo = Repo::here()?;
    let options = Options {
        names: &args.names,
        ..args.flags.begin()
    };
    warn_of_problems(&repo);
    let judgement = match &args.range {
        Some(range) => push::range(&repo, range, &args.allow, options)?,
        None => commit::in_full(&repo, options)?,
    };
    args.flags.conclude(&judgement)
}

impl Flags {
    /// From here on a Ctrl-C ends the running check, and what has passed keeps its receipt.
    pub fn begin(&self) -> Options<'static> {
        signals::catch();
        Options {
            progress: !self.json,
            fresh: self.fresh,
            fail_fast: self.fail_fast,
            ..Options::default()
        }
    }

    pub fn conclude(&self, judgement: &Judgement) -> Result<Exit> {
        if self.json {
            output::json(&judgement.summary())?;
            return Ok(judgement.exit());
        }
        if judgement.report.outcomes.is_empty() && !judgement.is_refused() {
            output::note(
                "gate: nothing blocks, but there are no checks to run; add some to .gate/config.toml",
            );
        }
        Ok(explain(judgement))
    }
}

/// The checks have shown themselves as they ran, which leaves containment.
pub fn explain(judgement: &Judgement) -> Exit {
    for paragraph in judgement.paragraphs() {
        output::note(paragraph);
    }
    judgement.exit()
}

/// A misspelt key would otherwise turn a check or a rule off in silence.
pub fn warn_of_problems(repo: &Repo) {
    for problem in rules::problems(repo) {
        output::warn(problem);
    }
}
