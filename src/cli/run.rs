//! `gate run`

use std::time::Duration;

use anyhow::Result;

use crate::checks::Status;
use crate::config::agents::Dollars;
use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line, printable, shell_word};
use crate::domain::time::Span;
use crate::loops::state::command::LoopOptions;
use crate::loops::supervisor::{self, RunOptions, Summary};
use crate::sys::{env, output, places};

/// Run an agent unattended, and commit only what the checks verify
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gate run claude 10 --goal 'Make the tests pass' --until 'cargo test'"
)]
pub struct Args {
    /// A preset, or a name from [agents.<name>]; `gate info` lists them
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
    /// Stop once the workers have used this many tokens
    #[arg(long, value_name = "N", alias = "max-tokens")]
    tokens: Option<u64>,
    /// Stop once the workers have cost this much
    #[arg(long, value_name = "DOLLARS", alias = "max-cost")]
    cost: Option<Dollars>,
    /// Hand your uncommitted changes in this file or folder to the run
    #[arg(long, value_name = "PATH", conflicts_with = "worktree")]
    adopt: Vec<String>,
    /// Let the workers change a failing test, where the test is what is wrong
    #[arg(long)]
    allow_test_changes: bool,
    /// Try git, the checks and the worker's presence, and print the prompt
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON, and the progress on standard error
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let cwd = env::cwd()?;
    let mut adopt = Vec::new();
    for path in &args.adopt {
        adopt.push(cwd.join(path).to_string_lossy().into_owned());
    }
    let options = RunOptions {
        agent: args.agent,
        model: args.model,
        loop_options: LoopOptions {
            goal: args.goal,
            until: args.until,
            iterations: args.iterations,
            time: args.time,
            allow_test_changes: args.allow_test_changes,
            adopt,
            ..LoopOptions::default()
        },
        timeout: args.timeout.or(args.minutes),
        tokens: args.tokens,
        cost: args.cost,
        worktree: args.worktree,
        json: args.json,
    };
    if args.dry_run {
        return dry_run(&options);
    }
    let summary = supervisor::run(&options)?;
    if args.json {
        output::json(&summary)?;
    } else {
        show_summary(&summary);
    }
    Ok(summary.status.exit)
}

fn dry_run(options: &RunOptions) -> Result<Exit> {
    let dry_run = supervisor::dry_run(options)?;
    // A check that fails is work to do. One that cannot run would keep the goal from ever holding.
    let is_missing = dry_run
        .checks
        .iter()
        .any(|result| result.blocking && result.status == Status::Missing);
    let exit = if is_missing { Exit::Failed } else { Exit::Fine };
    if options.json {
        output::json(&dry_run)?;
        return Ok(exit);
    }
    if dry_run.resumes {
        output::line("git is ready. This would resume the loop.");
    } else {
        output::line("git is ready. This would start a loop.");
    }
    for line in &dry_run.description {
        show(line);
    }
    for result in &dry_run.checks {
        output::line(format!("Check {result}"));
    }
    output::line(format!("\n{}", output::styled(output::STRONG, "Prompt:")));
    output::line(printable(dry_run.prompt.trim_end()));
    Ok(exit)
}

fn show_summary(summary: &Summary) {
    output::line(format!("\n{}", summary.status.text()));
    let workers = counted(summary.workers.into(), "worker");
    show(&format!("Spent: {workers}, {}", summary.spent));
    if summary.workers > 0 {
        show(&format!("Logs: {}", summary.logs.display()));
    }
    if !summary.refused_commands.is_empty() {
        show("Commands that the workers were refused:");
        for command in &summary.refused_commands {
            show(&format!("  {command}"));
        }
        if summary.can_allow_commands {
            let file = places::config_file();
            show(&format!(
                "To permit one, add it to `allow` under [run] in {}",
                file.display()
            ));
        }
    }
    show_next_commands(summary);
}

fn show_next_commands(summary: &Summary) {
    let Some(worktree) = &summary.worktree else {
        if !summary.commits.is_empty() {
            let ids: Vec<_> = summary
                .commits
                .iter()
                .map(|id| format!("{id:.10}"))
                .collect();
            show(&format!("To review: git show {}", ids.join(" ")));
        }
        return;
    };
    let git = match &worktree.merge_in {
        Some(folder) => format!("git -C {}", shell_word(&folder.to_string_lossy())),
        None => "git".to_owned(),
    };
    let branch = shell_word(&worktree.branch);
    let path = worktree.path.to_string_lossy();
    show(&format!("To review: {git} log -p HEAD..{branch}"));
    show(&format!("To merge: {git} merge {branch}"));
    show(&format!(
        "To remove: {git} worktree remove {} && {git} branch -d {branch}",
        shell_word(&path)
    ));
}

fn show(line: &str) {
    output::line(one_line(line));
}

fn minutes(text: &str) -> Result<Span, String> {
    if let Ok(minutes) = text.parse::<f64>()
        && let Ok(duration) = Duration::try_from_secs_f64(minutes * 60.0)
    {
        return Ok(Span(duration));
    }
    Err(format!(
        "`{text}` is not a number of minutes; --timeout takes a duration"
    ))
}
