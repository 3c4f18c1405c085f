//! `gate init-config`

use anyhow::{Result, ensure};

use crate::domain::exit::Exit;
use crate::sys::{files, output, places};

/// Write a configuration file of your own, with the defaults in it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate init-config")]
pub struct Args {
    /// Replace the file if there is one
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("init-config")?;
    let file = places::config_file();
    ensure!(args.force || !file.exists(), "{} exists; --force replaces it", file.display());
    files::write_user_file(&file, include_bytes!("../config/default.toml"))?;
    output::line(format!("Wrote {}.", file.display()));
    Ok(Exit::Fine)
}
