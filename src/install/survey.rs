//! How a session in some folder would get gate, worked out from the host's files alone.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::hook::{self, Entry, Hook};
use super::hook_file::HookFile;
use super::line::Owner;
use super::site::Site;
use crate::hosts::Host;
use crate::hosts::install::{HookEvent, HookPosition, Settings, Shape};

const PLUGIN_HOOKS: &str = "hooks/hooks.json";
const PLUGIN_RECENT_HOOKS: &str = "hooks/recent.json";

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

pub struct Survey {
    pub host: Host,
    pub installations: Vec<Installation>,
    /// The setting that keeps the host from running them.
    pub switched_off_by: Option<String>,
    /// Why a file that could hold hooks was not understood.
    pub problems: Vec<String>,
    /// Where my-gate still runs.
    pub(super) my_gate: Vec<String>,
}

/// A message for the user, if gate's hook lines for a session in `cwd` miss events or tools that this gate needs.
///
/// It reads the host's few settings files and starts no process, so the hook can call it when a session starts.
pub fn outdated_hooks(host: Host, cwd: &Path) -> Option<String> {
    Survey::of(host, cwd).outdated()
}

impl Survey {
    pub fn of_every_host(cwd: &Path) -> Vec<Self> {
        Host::ALL.iter().map(|host| Self::of(*host, cwd)).collect()
    }

    pub fn of(host: Host, cwd: &Path) -> Self {
        let mut problems = Vec::new();
        let mut sites = Vec::new();
        for site in Site::around(host, cwd) {
            match HookFile::all_in(&site) {
                Ok(files) => sites.push((site, files)),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }

        let user_folder = host.user_folder();
        let mut settings = Settings {
            user_folder: &user_folder,
            files: Vec::new(),
        };
        let mut my_gate = Vec::new();
        for file in sites.iter().flat_map(|(_, files)| files) {
            settings.files.push(&file.settings);
            let entries = file.entries();
            if entries.iter().any(|it| it.hook.owner() == Owner::MyGate) {
                my_gate.push(file.path().display().to_string());
            }
        }

        let plugins = &host.install.plugins;
        let switches = (plugins.switches)(&settings);
        let mut installations = Vec::new();
        for (site, files) in &sites {
            let Some(mut installation) = Installation::registered(site, files) else {
                continue;
            };
            if let Some(plugin) = &host.install.local_plugin
                && switches.get(plugin.id) != Some(&false)
            {
                installation.has_module = has_module(&site.folder.join(plugin.folder));
            }
            installations.push(installation);
        }
        for (id, is_on) in &switches {
            match id.split('@').next() {
                Some("gate") if *is_on => {
                    if let Some(folder) = (plugins.folder)(&user_folder, id, cwd) {
                        installations.push(Installation::plugin(host, id, folder));
                    }
                }
                Some("my-gate") if *is_on => my_gate.push(format!("the plugin {id}")),
                _ => {}
            }
        }

        Self {
            host,
            installations,
            switched_off_by: (host.install.off_switch)(&settings),
            problems,
            my_gate,
        }
    }

    /// Whether the host would run the hooks with nobody there to trust them.
    pub fn is_trusted(&self) -> bool {
        self.installations
            .iter()
            .any(|installation| installation.is_trusted)
    }

    pub fn is_on(&self) -> bool {
        !self.installations.is_empty() && self.switched_off_by.is_none()
    }

    /// Says what is missing, unless one installation has every hook that this gate needs.
    pub fn outdated(&self) -> Option<String> {
        let mut message = None;
        for installation in &self.installations {
            message = Some(installation.outdated(self.host)?);
        }
        message
    }

    /// What a person has to do for the host to run gate's hooks.
    pub fn how_to_turn_on(&self) -> String {
        if let Some(switch) = &self.switched_off_by {
            return format!("{switch} turns them off");
        }
        let register = format!("run `gate register --harness {}`", self.host.name);
        match &self.host.install.trust {
            Some(trust) => format!("{register}, and trust them in {}", trust.place),
            None => register,
        }
    }
}

impl Installation {
    /// `None` if no file has a hook of gate's.
    fn registered(site: &Site, files: &[HookFile]) -> Option<Self> {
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
            site: Some(site.clone()),
            hooks,
            has_module: false,
            is_trusted,
        })
    }

    fn plugin(host: Host, id: &str, folder: PathBuf) -> Self {
        let mut entries = plugin_entries(host, &folder, PLUGIN_HOOKS);
        // The file serves every host, and each skips the events that it does not know.
        let events = host.install.events;
        entries.retain(|entry| events.iter().any(|event| event.name == entry.hook.event));
        let is_trusted = are_trusted(host, &format!("{id}:{PLUGIN_HOOKS}"), &entries);
        entries.extend(plugin_entries(host, &folder, PLUGIN_RECENT_HOOKS));
        Self {
            route: Route::Plugin,
            has_module: has_module(&folder),
            path: folder,
            site: None,
            hooks: entries.into_iter().map(|entry| entry.hook).collect(),
            is_trusted,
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
        let wanted = match self.route {
            Route::Plugin => plugin_matcher(event.name),
            Route::User | Route::Project => event.matcher.map(str::to_owned),
        };
        self.hooks.iter().any(|hook| {
            let takes_every_tool = matches!(hook.matcher.as_deref(), None | Some("" | "*" | ".*"));
            hook.event == event.name && (takes_every_tool || hook.matcher == wanted)
        })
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

fn has_module(plugin: &Path) -> bool {
    ["spawn.json", "spawn.js", "program.js"]
        .iter()
        .all(|name| plugin.join("hooks").join(name).exists())
}

/// A file that cannot be read has none, which shows as missing events.
fn plugin_entries(host: Host, folder: &Path, name: &'static str) -> Vec<Entry> {
    match HookFile::read(host, folder, name, Shape::Wrapped) {
        Ok(file) => file.entries(),
        Err(_) => Vec::new(),
    }
}

/// The matcher that this version of the plugin has for an event.
fn plugin_matcher(event: &str) -> Option<String> {
    let file: Value = serde_json::from_str(include_str!("../../hooks/hooks.json")).ok()?;
    let entries = hook::entries(file["hooks"].as_object()?);
    let entry = entries.into_iter().find(|it| it.hook.event == event)?;
    entry.hook.matcher
}

fn are_trusted(host: Host, source: &str, entries: &[Entry]) -> bool {
    let Some(trust) = &host.install.trust else {
        return true;
    };
    let mut positions = Vec::new();
    for entry in entries {
        positions.push(HookPosition {
            source,
            event: &entry.hook.event,
            group: entry.group,
            handler: entry.handler,
        });
    }
    !positions.is_empty() && (trust.is_given)(&host.user_folder(), &positions)
}
