//! `gate init-config`

use anyhow::{Result, ensure};

use crate::domain::exit::Exit;
use crate::install::Change;
use crate::sys::{output, places};

/// Write a configuration file of your own, with the defaults in it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate init-config")]
pub struct Args {
    /// Replace the file if there is one, and keep a copy of it
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("init-config")?;
    let file = places::config_file();
    ensure!(
        args.force || !file.exists(),
        "{} exists; --force replaces it",
        file.display()
    );
    let text = include_str!("../config/default.toml");
    let edited = std::fs::read(&file).is_ok_and(|found| found != text.as_bytes());
    let backup = Change::Install {
        path: file.clone(),
        text: text.to_owned(),
        edited,
    }
    .apply()?;
    let backup = backup
        .map(|backup| format!(" (backup: {})", backup.display()))
        .unwrap_or_default();
    output::line(format!("Wrote {}{backup}.", file.display()));
    Ok(Exit::Fine)
}
