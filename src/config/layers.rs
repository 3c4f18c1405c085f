//! The two files together, and the lists and switches that they put in force.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::agents::Agent;
use super::problem::Problem;
use super::project::Project;
use super::settings::{Owner, Settings};
use super::user;
use super::zones::zones;
use crate::domain::rule::Rule;
use crate::domain::secrets::SECRETS;
use crate::rules::paths::Zone;
use crate::sys::desktop::{self, Urgency};

const DEFAULT_THROTTLE_SECONDS: f64 = 60.0;

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub user: Settings,
    pub project: Option<Project>,
    /// The projects around `project` in its repository. Their restrictions apply too, so `cd` lifts none.
    pub outer_projects: Vec<Project>,
    pub problems: Vec<Problem>,
}

impl Config {
    /// The configuration in force in `cwd`.
    pub fn load(cwd: &Path) -> Self {
        let mut problems = Vec::new();
        let user = user::read(&mut problems);
        let mut project = None;
        let mut outer_projects = Vec::new();
        if let Some((root, file)) = Project::locate(cwd) {
            let nearest = Project::read(root, file, &mut problems);
            outer_projects = nearest.read_outer(&mut problems);
            project = Some(nearest);
        }
        Self {
            user,
            project,
            outer_projects,
            problems,
        }
    }

    /// Nearest first.
    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.project.iter().chain(&self.outer_projects)
    }

    /// The user's settings, the projects', then the fallbacks of both. Every layer's restrictions apply.
    pub fn layers(&self) -> impl Iterator<Item = &Settings> {
        std::iter::once(&self.user).chain(self.tightening_layers())
    }

    /// Every layer, with whose file it comes from.
    pub fn layers_by_owner(&self) -> Vec<(Owner, &Settings)> {
        let mut layers = Vec::new();
        for layer in self.user.with_fallbacks() {
            layers.push((Owner::User, layer));
        }
        for project in self.projects() {
            for layer in project.settings.with_fallbacks() {
                layers.push((Owner::Project, layer));
            }
        }
        layers
    }

    /// Every layer but the user's own, which alone may loosen.
    pub(super) fn tightening_layers(&self) -> impl Iterator<Item = &Settings> {
        self.projects()
            .flat_map(|project| project.settings.with_fallbacks())
            .chain(&self.user.fallbacks)
    }

    /// What `[files] forbidden` covers in the project at `root`.
    pub fn forbidden_zones(&self, root: &Path) -> Vec<Zone> {
        let mut forbidden = self.user.forbidden_zones(root);
        if let Some(project) = &self.project {
            forbidden.extend(project.settings.forbidden_zones(root));
        }
        for outer in &self.outer_projects {
            forbidden.extend(outer.settings.forbidden_zones(&outer.root));
        }
        forbidden
    }

    /// The files that hold secrets. Only the user's own list can make an exception to the built-in one.
    pub fn secret_zones(&self, root: &Path) -> Vec<Zone> {
        let mut patterns: Vec<String> = SECRETS.iter().map(ToString::to_string).collect();
        patterns.extend_from_slice(&self.user.files.secret);
        let mut secret = zones(root, &patterns);
        for fallback in &self.user.fallbacks {
            secret.extend(zones(root, &fallback.files.secret));
        }
        for project in self.projects() {
            for layer in project.settings.with_fallbacks() {
                secret.extend(zones(&project.root, &layer.files.secret));
            }
        }
        secret
    }

    /// Only the user's file can turn a rule off.
    pub fn is_on(&self, rule: Rule) -> bool {
        let mut disabled = self
            .user
            .files
            .disable
            .iter()
            .chain(&self.user.commands.disable);
        !disabled.any(|id| {
            id.eq_ignore_ascii_case(rule.id)
                || rule.pack.is_some_and(|pack| id.eq_ignore_ascii_case(pack))
        })
    }

    /// Where both files define a name, the user's wins: a project cannot change what the user has chosen to run.
    pub fn agents(&self) -> BTreeMap<&str, (&Agent, Owner)> {
        let mut agents = BTreeMap::new();
        if let Some(project) = &self.project {
            for (name, agent) in &project.settings.agents {
                agents.insert(name.as_str(), (agent, Owner::Project));
            }
        }
        for (name, agent) in &self.user.agents {
            agents.insert(name.as_str(), (agent, Owner::User));
        }
        agents
    }

    /// The most bytes that checkpoints may take. A mistake in the file never lowers it, which would delete some.
    pub fn undo_keep_bytes(&self) -> u64 {
        let mut most = self.user.undo.keep_bytes();
        for fallback in &self.user.fallbacks {
            if fallback.undo.keep.is_some() {
                most = most.max(fallback.undo.keep_bytes());
            }
        }
        most
    }

    /// Whether a turn with unchecked changes is sent back. Either file can turn that off, unless the other turns it on.
    pub fn checks_at_stop(&self) -> bool {
        let mut has_checks = false;
        let mut settings = Vec::new();
        for layer in self.layers() {
            has_checks |= !layer.checks.is_empty();
            settings.extend(layer.done.at_stop);
        }
        has_checks && (settings.is_empty() || settings.contains(&true))
    }

    /// Whether gate saves checkpoints at all.
    pub fn takes_checkpoints(&self) -> bool {
        self.user.undo.checkpoints.unwrap_or(true)
    }

    /// Whether the user wants notifications, and there is somewhere to send them.
    pub fn can_notify(&self) -> bool {
        if self.user.notify == Some(false) {
            return false;
        }
        !self.user.notify_command.is_empty() || desktop::has_desktop()
    }

    /// Shows a desktop notification as the user has asked, without waiting for it.
    pub fn notify(&self, urgency: Urgency, title: &str, body: &str) {
        if self.can_notify() {
            desktop::send(&self.user.notify_command, urgency, title, body);
        }
    }

    /// The least time between two notifications of one kind about one agent type.
    pub fn throttle(&self) -> Duration {
        let seconds = self
            .user
            .throttle_seconds
            .unwrap_or(DEFAULT_THROTTLE_SECONDS);
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }
}
