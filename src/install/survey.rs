//! How a session in some folder would get gate, worked out from the host's files alone.

use std::path::{Path, PathBuf};

use super::hook_file::HookFile;
use super::installation::{Installation, Route, has_module};
use super::line::Owner;
use super::site::Site;
use crate::hosts::Host;
use crate::hosts::install::Settings;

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
        let mut switch_files = Vec::new();
        for site in Site::around(host, cwd) {
            switch_files.extend(HookFile::switches_in(&site));
            match HookFile::all_in(&site) {
                Ok(files) => sites.push((site, files)),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }

        let user_folder = host.user_folder();
        let mut settings = Settings {
            user_folder: &user_folder,
            files: switch_files.iter().collect(),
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
            if let Some(missing) = missing_relay(site) {
                let remedy = installation.remedy(host);
                problems.push(format!(
                    "{} is missing, so no hook runs; {remedy}",
                    missing.display()
                ));
                continue;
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

    /// Whether the host would run gate with nobody there to trust its hooks.
    pub fn is_trusted(&self) -> bool {
        self.installations
            .iter()
            .any(|it| it.has_program && it.is_trusted)
    }

    /// As [`Self::is_trusted`], also in a folder that nobody has trusted.
    pub fn runs_unattended(&self) -> bool {
        self.installations.iter().any(|it| {
            let needs_trust = it.route == Route::Project && self.host.install.project_needs_trust;
            it.has_program && it.is_trusted && !needs_trust
        })
    }

    pub fn is_on(&self) -> bool {
        self.switched_off_by.is_none() && self.installations.iter().any(|it| it.has_program)
    }

    /// Says what is missing, unless one installation has every hook that this gate needs.
    pub fn outdated(&self) -> Option<String> {
        let mut message = None;
        for installation in &self.installations {
            message = installation.outdated(self.host);
            if message.is_none() {
                break;
            }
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

fn missing_relay(site: &Site) -> Option<PathBuf> {
    let mut paths = site
        .host
        .install
        .relay
        .iter()
        .map(|(name, _)| site.folder.join(name));
    paths.find(|path| !path.exists())
}
