//! `gate livefeed`

use std::time::Duration;

use anyhow::Result;

use crate::checks::feed::reader::{self, Reading};
use crate::domain::exit::Exit;
use crate::domain::time::Span;
use crate::git::Repo;
use crate::sys::output;

/// Show the latest result of `gate daemon`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate livefeed --wait --json")]
pub struct Args {
    /// Wait for a result about the files as they are now, and exit 1 unless it is a pass
    #[arg(long)]
    wait: bool,
    /// How long to wait at most
    #[arg(
        long,
        value_name = "DURATION",
        default_value = "10m",
        requires = "wait"
    )]
    timeout: Span,
    /// Print the feed as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let timeout = if args.wait {
        args.timeout.0
    } else {
        Duration::ZERO
    };
    let reading = reader::read(&Repo::here()?, timeout)?;
    show(&reading, args.json)?;
    if !args.json && !reading.daemon_running {
        output::line("No daemon is running; `gate daemon` keeps the feed current.");
    }
    let is_fine = if args.wait {
        reading.feed.can_commit
    } else {
        reading.exists
    };
    Ok(if is_fine { Exit::Fine } else { Exit::Failed })
}

pub fn show(reading: &Reading, json: bool) -> Result<()> {
    if json {
        return output::json(reading);
    }
    if reading.exists {
        output::line(reading.feed.to_string());
    } else {
        output::line("No check has finished yet.");
    }
    Ok(())
}
