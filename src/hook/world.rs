//! The real file system, environment and hosts, as the shell analyser sees them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::analysis::shell::{self, Analysis, Kind, World};
use crate::domain::agent_cli::AgentCli;
use crate::git;
use crate::hosts::{Host, caller};
use crate::sys::env;

pub struct Machine;

/// What `command` would do on this machine, if it ran in `folder`.
pub fn analyse(command: &str, folder: &Path) -> Analysis {
    shell::analyse(command, folder, &Machine)
}

fn kind(is_folder: bool) -> Kind {
    if is_folder { Kind::Folder } else { Kind::File }
}

impl World for Machine {
    fn variable(&self, name: &str) -> Option<String> {
        if name == "HOME" {
            env::home().map(|home| home.to_string_lossy().into_owned())
        } else {
            env::text(name)
        }
    }

    fn variable_names(&self) -> Vec<String> {
        env::names()
    }

    fn changed_files(
        &self,
        folder: &Path,
        revision: &str,
        pathspecs: &[String],
        with_deleted: bool,
    ) -> Option<Vec<PathBuf>> {
        git::index::changed_matching(folder, revision, pathspecs, with_deleted).ok()
    }

    fn ignored(&self, folder: &Path) -> Vec<PathBuf> {
        git::ignore::ignored_below(folder).unwrap_or_default()
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let metadata = path.metadata().ok()?;
        Some(kind(metadata.is_dir()))
    }

    fn entries(&self, folder: &Path, limit: usize) -> Vec<(String, Kind)> {
        let Ok(listing) = folder.read_dir() else {
            return Vec::new();
        };
        let mut entries = Vec::new();
        for entry in listing.flatten().take(limit) {
            if let Ok(file_type) = entry.file_type() {
                let name = entry.file_name().to_string_lossy().into_owned();
                entries.push((name, kind(file_type.is_dir())));
            }
        }
        entries
    }

    fn text(&self, path: &Path, limit: usize) -> Option<String> {
        // Opening a named pipe would wait for a writer.
        if !path.is_file() {
            return None;
        }
        let mut bytes = Vec::new();
        let file = File::open(path).ok()?;
        file.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn tracked_files(&self, folder: &Path, pathspecs: &[String]) -> Option<Vec<PathBuf>> {
        git::index::tracked_matching(folder, pathspecs).ok()
    }

    fn agent_clis(&self) -> Vec<&'static AgentCli> {
        Host::ALL.iter().map(|host| &host.table().cli).collect()
    }

    fn is_marker(&self, variable: &str) -> bool {
        caller::markers()
            .chain(caller::session_variables())
            .any(|name| name == variable)
    }
}
