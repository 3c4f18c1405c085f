//! `gate run`

use std::time::Duration;

use anyhow::Result;

use crate::checks::Status;
use crate::config::agents::Dollars;
use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line, printable, shell_word};
use crate::domain::time::Span;
use crate::loops::state::command::LoopOptions;
use crate::loops::supervisor::{self, Assignment, Summary};
use crate::sys::{env, output};

/// Run an agent unattended, and commit only what the checks verify
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gate run claude 10 --goal 'Make the tests pass' --until 'cargo test'"
)]
pub struct Args {
    /// claude, codex, droid, gemini, copilot, opencode, agy, or a name from [agents.<name>]
    agent: String,
    /// The most iterations [default: 20, or as configured]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    iterations: Option<u32>,
    /// The most minutes for each worker [default: 20, or as configured]
    #[arg(value_parser = minutes)]
    minutes: Option<Span>,
    /// What to achieve [default: resume the open loop, or work from docs/plan.md, docs/specs/ and docs/PROMPT.md]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    goal: Option<String>,
    /// A shell command that passes once the goal holds
    #[arg(long, value_name = "CMD")]
    until: Option<String>,
    /// The most time for each worker, such as 90s, in place of MINUTES
    #[arg(long, value_name = "D")]
    timeout: Option<Span>,
    /// The model for the workers
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// Work on a new branch, in a worktree of its own
    #[arg(long)]
    worktree: bool,
    /// The most time for the whole run [default: 2h, or as configured]
    #[arg(long, value_name = "D")]
    time: Option<Span>,
    /// Stop once the workers have reported this many tokens
    #[arg(long, value_name = "N", alias = "max-tokens")]
    tokens: Option<u64>,
    /// Stop once the workers have reported this cost
    #[arg(long, value_name = "DOLLARS", alias = "max-cost")]
    cost: Option<Dollars>,
    /// Hand your uncommitted changes in this file or folder to the run
    #[arg(long, value_name = "PATH", conflicts_with = "worktree")]
    adopt: Vec<String>,
    /// Try git, the checks and the worker's presence, and print the prompt
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON, and the progress on standard error
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let Args {
        agent,
        iterations,
        goal,
        until,
        model,
        worktree,
        time,
        tokens,
        cost,
        json,
        ..
    } = args;
    let cwd = env::cwd()?;
    let adopt = args
        .adopt
        .iter()
        .map(|path| cwd.join(path).to_string_lossy().into_owned())
        .collect();
    let (order, timeout) = (
        LoopOptions {
            goal,
            until,
            iterations,
            time,
            adopt,
            ..LoopOptions::default()
        },
        args.timeout.or(args.minutes),
    );
    let assignment = Assignment {
        agent,
        model,
        order,
        timeout,
        tokens,
        cost,
        worktree,
        json,
    };
    if args.dry_run {
        return rehearse(&assignment);
    }
    let summary = supervisor::run(&assignment)?;
    if json {
        output::json(&summary)?;
    } else {
        show(&summary);
    }
    Ok(summary.account.exit)
}

fn rehearse(assignment: &Assignment) -> Result<Exit> {
    let rehearsal = supervisor::rehearse(assignment)?;
    // A check that fails is work to do. One that cannot run would keep the goal from ever holding.
    let is_missing = rehearsal
        .checks
        .iter()
        .any(|outcome| outcome.blocking && outcome.status == Status::Missing);
    let exit = if is_missing { Exit::Failed } else { Exit::Fine };
    if assignment.json {
        return output::json(&rehearsal).map(|()| exit);
    }
    output::line(format!(
        "git is ready. This would {} loop.",
        if rehearsal.resumes {
            "resume the"
        } else {
            "start a"
        }
    ));
    rehearsal
        .description
        .iter()
        .for_each(|line| output::line(one_line(line)));
    rehearsal
        .checks
        .iter()
        .for_each(|outcome| output::line(format!("Check {outcome}")));
    output::line(format!(
        "\n{}\n{}",
        output::styled(output::STRONG, "Prompt:"),
        printable(rehearsal.prompt.trim_end())
    ));
    Ok(exit)
}

fn show(summary: &Summary) {
    output::line(format!("\n{}", summary.account.text()));
    let cost = summary
        .cost
        .map(|cost| format!(", ${cost:.2}"))
        .unwrap_or_default();
    let workers = counted(summary.workers.into(), "worker");
    output::line(format!(
        "Spent: {workers}, {}{cost}",
        counted(summary.tokens, "token")
    ));
    if summary.workers > 0 {
        output::line(one_line(&format!("Logs: {}", summary.logs.display())));
    }
    if let Some(worktree) = &summary.worktree {
        let (branch, path) = (&worktree.branch, worktree.path.to_string_lossy());
        output::line(format!("To take the commits: git merge {branch}"));
        output::line(one_line(&format!(
            "To clear up: git worktree remove {}",
            shell_word(&path)
        )));
    }
}

fn minutes(text: &str) -> Result<Span, String> {
    let span = text
        .parse::<f64>()
        .ok()
        .and_then(|minutes| Duration::try_from_secs_f64(minutes * 60.0).ok());
    span.map(Span)
        .ok_or_else(|| format!("`{text}` is not a number of minutes; --timeout takes a duration"))
}
