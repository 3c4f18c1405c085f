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
    let change = Change::Install {
        path: file.clone(),
        text: text.to_owned(),
        edited,
    };
    let name = file.display();
    match change.apply()? {
        Some(backup) => output::line(format!("Wrote {name} (backup: {}).", backup.display())),
        None => output::line(format!("Wrote {name}.")),
    }
    Ok(Exit::Fine)
}
