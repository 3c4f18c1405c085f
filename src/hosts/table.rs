//! Everything that gate knows about one host.

use std::path::PathBuf;

use super::install::Install;
use super::usage::UsageRecords;
use super::worker::Worker;
use crate::domain::agent_cli::AgentCli;
use crate::domain::host::Capabilities;
use crate::sys::{env, places};

pub struct Table {
    /// As `--harness` spells it, and as stored files record it.
    pub name: &'static str,
    /// As its makers write it.
    pub title: &'static str,
    /// The name of its folder in a home or a project.
    pub folder: &'static str,
    pub moved_by: MovedBy,
    /// The variables that it sets in an agent's shell.
    pub markers: &'static [&'static str],
    /// The variable that holds the session's id in an agent's shell.
    pub session_variable: &'static str,
    pub can: Capabilities,
    pub cli: AgentCli,
    pub install: Install,
    pub usage: UsageRecords,
    pub worker: Worker,
}

/// The variable with which a user moves a host's own folder.
pub enum MovedBy {
    /// It names the folder itself.
    Folder(&'static str),
    /// It names the home that holds the folder.
    Home(&'static str),
}

impl Table {
    /// The folder of the user's settings.
    pub fn user_folder(&self) -> PathBuf {
        let moved = match self.moved_by {
            MovedBy::Folder(variable) => env::path(variable),
            MovedBy::Home(variable) => env::path(variable).map(|home| home.join(self.folder)),
        };
        moved.unwrap_or_else(|| places::home().join(self.folder))
    }
}
