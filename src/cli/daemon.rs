//! `gate daemon`

use std::time::Duration;

use anyhow::{Result, bail};

use super::livefeed;
use crate::checks::feed::daemon::Writer;
use crate::checks::feed::reader;
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::sys::{clock, output};

/// How long `--once` waits for a daemon that is running already.
const PATIENCE: Duration = Duration::from_mins(10);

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
    let writer = Writer::claim(&repo)?;
    if args.once {
        let patience = writer.map_or(Ok(PATIENCE), |writer| {
            writer.once().map(|()| Duration::ZERO)
        })?;
        let reading = reader::read(&repo, patience)?;
        livefeed::show(&reading, args.json)?;
        return Ok(if reading.feed.can_commit {
            Exit::Fine
        } else {
            Exit::Failed
        });
    }
    let Some(writer) = writer else {
        bail!("a daemon is already running in this worktree; `gate livefeed` shows its result")
    };
    output::note("Watching for changes; Ctrl-C stops.");
    let mut shown = String::new();
    writer.watch(|feed| {
        if std::mem::replace(&mut shown, feed.to_string()) != shown {
            output::line(format!(
                "{}  {shown}",
                output::styled(output::FAINT, clock::local_text(feed.updated_at))
            ));
        }
    })?;
    Ok(Exit::Fine)
}
