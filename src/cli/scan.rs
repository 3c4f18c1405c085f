//! `gate scan`: the repository's files by role.

use std::path::PathBuf;

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::loops::scan::scan;
use crate::sys::output;

/// How many files of one role are shown, so that a large repository does not flood an agent's context.
const SHOWN: usize = 100;

/// List the repository's files by role, with its instruction files first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate scan src tests")]
pub struct Args {
    /// Only these folders
    #[arg(value_name = "PATH")]
    under: Vec<PathBuf>,
    /// Show every file, not only the first 100 of each role
    #[arg(long)]
    all: bool,
    /// Print JSON, with every file
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let scan = scan(&args.under)?;
    if args.json {
        return output::json(&scan).map(|()| Exit::Fine);
    }
    for (role, files) in &scan.files {
        let shown = if args.all {
            files.len()
        } else {
            files.len().min(SHOWN)
        };
        let lines: String = files[..shown]
            .iter()
            .map(|file| format!("\n  {}", one_line(file)))
            .collect();
        output::line(format!(
            "{} ({}){lines}",
            output::styled(output::STRONG, role.name()),
            files.len()
        ));
        if shown < files.len() {
            output::line(format!(
                "  and {} more; name a folder, or use --all",
                files.len() - shown
            ));
        }
    }
    if scan.total == 0 {
        output::line("There are no files.");
    }
    Ok(Exit::Fine)
}
