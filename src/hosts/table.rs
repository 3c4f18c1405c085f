//! Everything that gate knows about one host.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;

use super::adapter::Adapter;
use super::install::Install;
use super::tools::Tool;
use super::usage::UsageRecords;
use super::worker::Worker;
use crate::domain::agent_cli::AgentCli;
use crate::domain::host::Capabilities;
use crate::rules::paths::Protected;
use crate::sys::{env, places};

pub struct Table {
    /// As `--harness` spells it, and as stored files record it.
    pub name: &'static str,
    /// As its makers write it.
    pub title: &'static str,
    pub can: Capabilities,

    /// Its folder in a project.
    pub folder: &'static str,
    /// Its folder in a home.
    pub home_folder: &'static str,
    pub moved_by: MovedBy,
    /// The files that decide which hooks run, by their paths from a project or a home.
    pub protected: &'static [(&'static str, Protected)],
    /// Folders with settings that outrank the user's. An agent in a container can usually write them.
    pub system_folders: &'static [&'static str],
    /// Where, in a project, it keeps a worktree for each isolated agent.
    pub agent_worktrees: Option<&'static str>,

    /// The variables that it sets in an agent's shell.
    pub markers: &'static [&'static str],
    /// One of the markers that its IDE extension also sets in a person's own terminal.
    pub ide_marker: Option<&'static str>,
    /// The variable that holds the session's id in an agent's shell.
    pub session_variable: Option<&'static str>,
    /// The variable that tells a hook where the session was started.
    pub project_variable: Option<&'static str>,

    /// Its tools, by name. A name that starts with `*` matches any prefix.
    pub tools: &'static [(&'static str, Tool)],
    pub models: Models,
    /// The agent type of a launch that names none.
    pub default_agent_type: &'static str,

    pub adapter: &'static dyn Adapter,
    pub cli: AgentCli,
    pub install: Install,
    pub usage: UsageRecords,
    pub worker: Worker,
}

/// The variable with which a user moves a host's own folder.
pub enum MovedBy {
    /// It names the folder itself.
    Folder(&'static str),
    /// It names the folder's parent.
    Parent(&'static str),
    Nothing,
}

/// Words that are looked for in a model's name. One host can start another's models, so every host's words apply in all.
pub struct Models {
    pub heavy: &'static [&'static str],
    pub light: &'static [&'static str],
    /// The light ones that are cheaper still than `downgrade_to`.
    pub lightest: &'static [&'static str],
    pub downgrade_to: &'static str,
}

impl Models {
    /// For a host that has no heavy models of its own.
    pub const fn of_others(downgrade_to: &'static str) -> Self {
        Self {
            heavy: &[],
            light: &[],
            lightest: &[],
            downgrade_to,
        }
    }
}

impl Table {
    /// The folder of the user's settings.
    pub fn user_folder(&self) -> PathBuf {
        let name = self.home_folder.rsplit('/').next().unwrap_or_default();
        let moved = match self.moved_by {
            MovedBy::Folder(variable) => env::path(variable),
            MovedBy::Parent(variable) => env::path(variable).map(|parent| parent.join(name)),
            MovedBy::Nothing => None,
        };
        moved.unwrap_or_else(|| places::home().join(self.home_folder))
    }

    /// The folder that its records of usage are below.
    pub fn records_folder(&self) -> PathBuf {
        let own = self.adapter.records_folder();
        own.unwrap_or_else(|| self.user_folder())
    }
}

/// A handle on one host's table.
#[derive(Clone, Copy)]
pub struct Host(&'static Table);

impl Host {
    pub(super) const fn of(table: &'static Table) -> Self {
        Self(table)
    }

    pub fn table(self) -> &'static Table {
        self.0
    }
}

impl Deref for Host {
    type Target = Table;

    fn deref(&self) -> &Table {
        self.0
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Host {}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl serde::Serialize for Host {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}
