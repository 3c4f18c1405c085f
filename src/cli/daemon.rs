//! `gate daemon`

use std::time::Duration;

use anyhow::{Result, bail};

use super::livefeed;
use crate::checks::feed::writer::Writer;
use crate::checks::feed::{daemon, reader};
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::sys::{clock, output};

/// How long `--once` waits for a daemon that is running already.
const WAIT_TIMEOUT: Duration = Duration::from_mins(10);

/// Rerun the preflight checks whenever files change, and keep the result in .gate/run/livefeed.json
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate daemon\n  gate daemon --once --json")]
pub struct Args {
    /// Bring the feed up to date and exit, with 1 unless it passes
    #[arg(long)]
    once: bool,
    /// Print the feed as JSON
    #[arg(long, requires = "once")]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let repo = Repo::here()?;
    if args.once {
        return run_once(&repo, args.json);
    }
    let Some(writer) = Writer::try_lock(&repo)? else {
        bail!("a daemon is already running in this worktree; `gate livefeed` shows its result")
    };
    output::note("Watching for changes; Ctrl-C stops.");
    let mut last_shown = String::new();
    daemon::watch(writer, |feed| {
        let text = feed.to_string();
        if text != last_shown {
            let time = output::styled(output::FAINT, clock::local_text(feed.updated_at));
            output::line(format!("{time}  {text}"));
            last_shown = text;
        }
    })?;
    Ok(Exit::Fine)
}

fn run_once(repo: &Repo, json: bool) -> Result<Exit> {
    let timeout = match Writer::try_lock(repo)? {
        Some(writer) => {
            writer.run_once()?;
            Duration::ZERO
        }
        None => WAIT_TIMEOUT,
    };
    let reading = reader::read(repo, timeout)?;
    livefeed::show(&reading, json)?;
    if !reading.feed.can_commit {
        return Ok(Exit::Failed);
    }
    Ok(Exit::Fine)
}
