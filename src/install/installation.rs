//! One way in which gate is installed in a host: registered in a site, or as a plugin.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::hook::{Entry, Hook};
use super::hook_file::HookFile;
use super::line::Owner;
use super::site::Site;
use crate::hosts::Host;
use crate::hosts::install::{HookEvent, LoadedHook, Shape};

const PLUGIN_HOOK_FILES: [&str; 2] = ["hooks/hooks.json", "hooks/recent.json"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// `gate register`
    User,
    /// `gate register --project`
    Project,
    Plugin,
}

#[derive(Serialize)]
pub struct Installation {
    pub route: Route,
    /// The file that holds gate's hooks, or the plugin's folder.
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    /// False if its hook lines name a binary that is not there.
    #[serde(skip)]
    pub has_program: bool,
    /// `None` for the plugin.
    #[serde(skip)]
    pub(super) site: Option<Site>,
    /// Those of gate's hooks that the host loads.
    #[serde(skip)]
    pub(super) hooks: Vec<Hook>,
    #[serde(skip)]
    pub(super) has_module: bool,
    /// False if the host wants its user to trust each hook, and has no record of that.
    #[serde(skip)]
    pub(super) is_trusted: bool,
}

impl Installation {
    /// `None` if no file has a hook of gate's.
    pub(super) fn registered(site: &Site, files: &[HookFile]) -> Option<Self> {
        let mut path = None;
        let mut hooks = Vec::new();
        let mut is_trusted = true;
        for (index, file) in files.iter().enumerate() {
            let mut entries = file.entries();
            entries.retain(|entry| matches!(entry.hook.owner(), Owner::Gate(_)));
            if entries.is_empty() {
                continue;
            }
            path.get_or_insert(file.path());
            is_trusted &= are_trusted(site.host, &file.path().to_string_lossy(), &entries);
            for Entry { hook, .. } in entries {
                let is_silenced = site.host.install.first_file_wins
                    && files[..index].iter().any(|file| file.names(&hook.event));
                if !is_silenced {
                    hooks.push(hook);
                }
            }
        }
        let route = match site.project {
            Some(_) => Route::Project,
            None => Route::User,
        };
        Some(Self {
            route,
            path: path?.to_owned(),
            has_program: !hooks.iter().all(names_a_missing_program),
            site: Some(site.clone()),
            hooks,
            has_module: false,
            is_trusted,
        })
    }

    pub(super) fn plugin(host: Host, id: &str, folder: PathBuf) -> Self {
        let events = host.install.events;
        let mut hooks = Vec::new();
        let mut is_trusted = true;
        for name in PLUGIN_HOOK_FILES {
            // A file that cannot be read shows as missing events.
            let Ok(file) = HookFile::read(host, &folder, name, Shape::Wrapped) else {
                continue;
            };
            // The files serve every host, and each skips the events that it does not know.
            let mut entries = file.entries();
            entries.retain(|entry| events.iter().any(|event| event.name == entry.hook.event));
            is_trusted &= are_trusted(host, &format!("{id}:{name}"), &entries);
            hooks.extend(entries.into_iter().map(|entry| entry.hook));
        }
        Self {
            route: Route::Plugin,
            has_program: true,
            has_module: has_module(&folder),
            is_trusted: is_trusted && !hooks.is_empty(),
            path: folder,
            site: None,
            hooks,
        }
    }

    /// What mends or upgrades it.
    pub(super) fn remedy(&self, host: Host) -> String {
        match self.route {
            Route::User => format!("run `gate register --harness {}`", host.name),
            Route::Project => format!("run `gate register --harness {} --project`", host.name),
            Route::Plugin => "install the plugin again, or put gate on PATH".to_owned(),
        }
    }

    /// Says which events it lacks, or has for too few tools.
    pub(super) fn outdated(&self, host: Host) -> Option<String> {
        let mut missing = Vec::new();
        for event in host.install.events {
            if !self.covers(event) {
                missing.push(event.name);
            }
        }
        if missing.is_empty() {
            return None;
        }
        let remedy = match self.route {
            Route::Plugin => "update the plugin".to_owned(),
            Route::User | Route::Project => format!("{} again", self.remedy(host)),
        };
        Some(format!(
            "{self}, but not for {}; its hook lines are older than this gate or were edited, so {remedy}",
            missing.join(", ")
        ))
    }

    fn covers(&self, event: &HookEvent) -> bool {
        let matcher = match self.route {
            Route::Plugin => plugin_matcher(event.name),
            Route::User | Route::Project => event.matcher.map(str::to_owned),
        };
        self.hooks
            .iter()
            .any(|hook| hook.event == event.name && hook.covers(matcher.as_deref()))
    }
}

impl fmt::Display for Installation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = match self.route {
            Route::Plugin => "installed as a plugin",
            Route::User | Route::Project => "registered",
        };
        write!(f, "{how} in {}", self.path.display())
    }
}

fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub fn has_module(plugin: &Path) -> bool {
    ["spawn.json", "spawn.js", "program.js"]
        .iter()
        .all(|name| plugin.join("hooks").join(name).exists())
}

fn names_a_missing_program(hook: &Hook) -> bool {
    matches!(hook.owner(), Owner::Gate(program) if program.is_missing())
}

/// The matcher that this version of the plugin has for an event.
fn plugin_matcher(event: &str) -> Option<String> {
    let file: Value = serde_json::from_str(include_str!("../../hooks/hooks.json")).ok()?;
    let matcher = file["hooks"][event][0]["matcher"].as_str()?;
    Some(matcher.to_owned())
}

fn are_trusted(host: Host, source: &str, entries: &[Entry]) -> bool {
    let Some(trust) = &host.install.trust else {
        return true;
    };
    let mut hooks = Vec::new();
    for entry in entries {
        hooks.push(LoadedHook {
            source,
            event: &entry.hook.event,
            matcher: entry.hook.matcher.as_deref(),
            group_index: entry.group_index,
            handler_index: entry.handler_index,
            handler: &entry.handler,
        });
    }
    (trust.is_given)(&host.user_folder(), &hooks)
}
