//! How a session in some folder would get gate, worked out from the host's files alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::hook_file::{Hook, HookFile, Shape};
use super::line::Owner;
use super::site::Site;
use super::{bundle, codex, plugin};
use crate::hosts::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// `gate register`
    User,
    /// `gate register --project`
    Project,
    Plugin,
}

#[derive(Debug, Serialize)]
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
    /// False if Codex has no record that its user trusts them all.
    #[serde(skip)]
    pub(super) is_trusted: bool,
}

#[derive(Debug)]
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

impl Survey {
    pub fn of(host: Host, cwd: &Path) -> Self {
        let (mut problems, mut sites) = (Vec::new(), Vec::new());
        for site in Site::around(host, cwd) {
            match site.hook_files() {
                Ok(files) => sites.push((site, files)),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }
        let files: Vec<&HookFile> = sites.iter().flat_map(|(_, files)| files).collect();
        let plugins = plugin_switches(host, &files);
        let enabled = |name: &'static str| {
            plugins
                .iter()
                .filter(move |(id, on)| **on && id.split('@').next() == Some(name))
                .map(|(id, _)| id)
        };

        let loads_folder = plugins.get("gate@skills-dir") != Some(&false);
        let registered = sites
            .iter()
            .filter_map(|(site, files)| Installation::registered(site, files, loads_folder));
        let installed = enabled("gate").filter_map(|id| {
            Some(Installation::plugin(
                host,
                id,
                plugin::folder(host, id, cwd)?,
            ))
        });
        let runs_my_gate = |file: &&&HookFile| {
            file.hooks()
                .iter()
                .any(|(hook, _)| hook.owner() == Owner::MyGate)
        };
        let my_gate = files
            .iter()
            .filter(runs_my_gate)
            .map(|file| file.path.display().to_string());
        Self {
            host,
            installations: registered.chain(installed).collect(),
            switched_off_by: switched_off_by(host, &files),
            problems,
            my_gate: my_gate
                .chain(enabled("my-gate").map(|id| format!("the plugin {id}")))
                .collect(),
        }
    }

    /// Whether the host would run the hooks with nobody there to trust them.
    pub fn is_trusted(&self) -> bool {
        self.installations
            .iter()
            .any(|installation| installation.is_trusted)
    }

    /// What a person has to do for the host to run gate's hooks.
    pub fn how_to_turn_on(&self) -> String {
        if let Some(switch) = &self.switched_off_by {
            return format!("{switch} turns them off");
        }
        let register = format!("run `gate register --harness {}`", self.host.name);
        if self.host == Host::Codex {
            return format!("{register}, and trust them in Codex's /hooks");
        }
        register
    }

    pub fn is_on(&self) -> bool {
        !self.installations.is_empty() && self.switched_off_by.is_none()
    }
}

impl Installation {
    fn registered(site: &Site, files: &[HookFile], loads_folder: bool) -> Option<Self> {
        let trust = (site.host == Host::Codex).then(codex::settings);
        let (mut hooks, mut path, mut is_trusted) = (Vec::new(), None, true);
        for (rank, file) in files.iter().enumerate() {
            for (hook, at) in file
                .hooks()
                .into_iter()
                .filter(|(hook, _)| matches!(hook.owner(), Owner::Gate(_)))
            {
                path.get_or_insert(&file.path);
                let source = file.path.to_string_lossy();
                is_trusted &= trust
                    .as_ref()
                    .is_none_or(|trust| codex::is_trusted(trust, &source, &hook.event, at));
                let is_silenced = site.host == Host::Droid
                    && files[..rank].iter().any(|file| file.names(&hook.event));
                hooks.extend((!is_silenced).then_some(hook));
            }
        }
        Some(Self {
            route: if site.project.is_some() {
                Route::Project
            } else {
                Route::User
            },
            path: path?.clone(),
            site: Some(site.clone()),
            hooks,
            has_module: loads_folder
                && bundle::plugin_folder(site).is_some_and(|folder| has_module(&folder)),
            is_trusted,
        })
    }

    fn plugin(host: Host, id: &str, folder: PathBuf) -> Self {
        let files = ["hooks/hooks.json", "hooks/recent.json"]
            .map(|name| HookFile::read(host, folder.join(name), Shape::Wrapped));
        let hooks = files
            .iter()
            .flatten()
            .flat_map(HookFile::hooks)
            .map(|(hook, _)| hook)
            .collect();
        let is_trusted = host != Host::Codex
            || codex::is_trusted(
                &codex::settings(),
                &format!("{id}:hooks/hooks.json"),
                "PreToolUse",
                [0, 0],
            );
        Self {
            route: Route::Plugin,
            has_module: has_module(&folder),
            path: folder,
            site: None,
            hooks,
            is_trusted,
        }
    }
}

impl std::fmt::Display for Installation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let how = if self.route == Route::Plugin {
            "installed as a plugin"
        } else {
            "registered"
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

/// Whether each plugin is on. A later file has the last word.
fn plugin_switches(host: Host, files: &[&HookFile]) -> BTreeMap<String, bool> {
    if host == Host::Codex {
        let settings = codex::settings();
        let plugins = settings["plugins"].as_object().into_iter().flatten();
        return plugins
            .map(|(id, plugin)| (id.clone(), plugin["enabled"] != false))
            .collect();
    }
    let plugins = files
        .iter()
        .filter_map(|file| file.root.get("enabledPlugins")?.as_object())
        .flatten();
    plugins.map(|(id, on)| (id.clone(), *on != false)).collect()
}

fn switched_off_by(host: Host, files: &[&HookFile]) -> Option<String> {
    let key = match host {
        Host::Claude => "disableAllHooks",
        Host::Droid => "hooksDisabled",
        Host::Codex => {
            let is_off = codex::settings()["features"]["hooks"] == false;
            return is_off.then(|| "`features.hooks` in its config.toml".to_owned());
        }
    };
    // Droid ignores its switch in a settings file.
    let mut heeded = files
        .iter()
        .filter(|file| host == Host::Claude || file.path.ends_with("hooks.json"));
    let file = heeded
        .rfind(|file| file.root.contains_key(key))
        .filter(|file| file.root[key] == true)?;
    Some(format!("`{key}` in {}", file.path.display()))
}
