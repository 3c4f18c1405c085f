//! Whether gate really works in each host, and what to do where it does not.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::change::Change;
use super::installation::{Installation, Route};
use super::line::{self, Owner, Program};
use super::plan::plan_register;
use super::probe;
use super::site::{Site, is_present};
use super::survey::Survey;
use crate::hosts::Host;
use crate::hosts::install::LocalPlugin;
use crate::store::activity;
use crate::store::journal::{self, Kind};
use crate::sys::{clock, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Info,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub level: Level,
    /// A host's name, or a part of gate such as `config`.
    pub topic: &'static str,
    pub message: String,
}

/// The checks so far, and the topic that the next ones are about.
#[derive(Default)]
pub struct Report {
    pub checks: Vec<Check>,
    topic: &'static str,
}

impl Report {
    pub fn about(&mut self, topic: &'static str) -> &mut Self {
        self.topic = topic;
        self
    }

    pub fn add(&mut self, level: Level, message: impl Into<String>) {
        self.checks.push(Check {
            level,
            topic: self.topic,
            message: message.into(),
        });
    }

    pub fn failures(&self) -> usize {
        self.checks
            .iter()
            .filter(|check| check.level == Level::Fail)
            .count()
    }
}

pub fn check_hosts(report: &mut Report, cwd: &Path) {
    let mut is_installed = false;
    for survey in Survey::of_every_host(cwd) {
        is_installed |= !survey.installations.is_empty();
        check_host(report.about(survey.host.name), &survey);
    }
    if !is_installed {
        let message = "gate is not installed in any host; run `gate register`";
        report.about("hosts").add(Level::Fail, message);
    }
}

fn check_host(report: &mut Report, survey: &Survey) {
    let host = survey.host;
    for problem in &survey.problems {
        report.add(Level::Fail, problem);
    }
    for place in &survey.my_gate {
        let remedy = "`gate register` replaces its hooks, and its plugin must be uninstalled";
        let message = format!("my-gate still runs from {place}, and spends grants too; {remedy}");
        report.add(Level::Warn, message);
    }
    if survey.installations.is_empty() {
        if is_present(host) && survey.problems.is_empty() {
            let register = format!("gate register --harness {}", host.name);
            let message = format!("not registered; `{register}` adds gate");
            report.add(Level::Info, message);
        }
        return;
    }

    for installation in &survey.installations {
        check_installation(report, host, installation);
    }
    if let Some(switch) = &survey.switched_off_by {
        let message = format!("no hook runs, because of {switch}; take that out");
        report.add(Level::Fail, message);
    }
    if survey.installations.len() > 1 {
        let message = "gate is installed more than once, which only makes each hook cost more";
        report.add(Level::Warn, message);
    }
    if let Some(plugin) = &host.install.local_plugin {
        check_module(report, survey, plugin);
    }
    if let Some(trust) = &host.install.trust {
        if survey.installations.iter().all(|it| it.is_trusted) {
            let title = host.title;
            let message =
                format!("you have trusted gate's hooks; {title} asks again whenever one changes");
            report.add(Level::Ok, message);
        } else {
            report.add(Level::Warn, trust.step);
        }
    }
    let last_fired = match activity::last_fired(host.name) {
        Some(time) => format!("gate last fired at {}", clock::local_text(time)),
        None => "gate has never fired; it loads when a session starts".to_owned(),
    };
    report.add(Level::Info, last_fired);
}

fn check_installation(report: &mut Report, host: Host, installation: &Installation) {
    let remedy = installation.remedy(host);
    let failures_before = report.failures();
    let before_call = host.install.probe.event;
    if let Some(hook) = installation.hooks.iter().find(|it| it.event == before_call) {
        match try_line(host, installation, &hook.command) {
            Ok(()) => {
                let message = format!("{installation}; its hook ran, and refused a forbidden edit");
                report.add(Level::Ok, message);
            }
            Err(error) => {
                let message = format!("{installation}, but {error:#}; {remedy}");
                report.add(Level::Fail, message);
            }
        }
    }
    if installation.route == Route::Project && host.install.project_needs_trust {
        let title = host.title;
        let message =
            format!("{title} loads a project's hooks only in a folder that you trust there");
        report.add(Level::Info, message);
    }
    if let Some(message) = installation.outdated(host) {
        report.add(Level::Fail, message);
    }
    if let Some(site) = &installation.site
        && report.failures() == failures_before
        && let Err(error) = check_files(report, site, &remedy)
    {
        report.add(Level::Fail, format!("{error:#}"));
    }
}

fn try_line(host: Host, installation: &Installation, command: &str) -> Result<()> {
    let Some(site) = &installation.site else {
        return probe::expect_denial(host, command, Some(&installation.path));
    };
    if site.project.is_none() {
        return probe::expect_denial(host, command, None);
    }
    // A project's line came with the repository and could run anything, so only gate's own version of it is run.
    let running = paths::real(Path::new(&Program::running()?.0));
    if let Owner::Gate(program) = line::owner(command)
        && paths::real(Path::new(&program.0)) == running
    {
        return probe::expect_denial(host, &line::command(&program, site), None);
    }
    bail!("for another gate, which doctor does not run")
}

/// Warns if registering again would change something.
fn check_files(report: &mut Report, site: &Site, remedy: &str) -> Result<()> {
    for change in plan_register(site, &Program::running()?)? {
        let (Change::Hooks { path, .. }
        | Change::Install { path, .. }
        | Change::Remove { path, .. }) = change
        else {
            continue;
        };
        let path = path.display();
        let message = format!("{path} is not as this gate would write it; {remedy}");
        report.add(Level::Warn, message);
        break;
    }
    Ok(())
}

/// Says whether launches are limited as they happen, or only by command hooks.
fn check_module(report: &mut Report, survey: &Survey, plugin: &LocalPlugin) {
    let hooks_only = "enforcement is by command hooks only, so a workflow's agent that is over budget \
                      starts, and is ended at its first tool call";
    let needs = format!("it needs {}", plugin.module_needs);
    if !survey.installations.iter().any(|it| it.has_module) {
        let message = format!("{hooks_only}: the agent.spawn module is missing or turned off");
        report.add(Level::Warn, message);
    } else if let Some(time) = activity::last_fired(activity::MODULE) {
        let time = clock::local_text(time);
        let message =
            format!("enforcement is at run time: the agent.spawn module last fired at {time}");
        report.add(Level::Ok, message);
    } else if has_run_agents(survey.host) {
        // A client that has modules runs this one before every launch.
        let message =
            format!("{hooks_only}: agents have run and the agent.spawn module never has; {needs}");
        report.add(Level::Warn, message);
    } else {
        let message = format!(
            "enforcement is by command hooks until the agent.spawn module first fires, at a launch; {needs}"
        );
        report.add(Level::Info, message);
    }
}

fn has_run_agents(host: Host) -> bool {
    journal::entries()
        .flatten()
        .any(|entry| entry.kind == Kind::Agent && entry.host.as_deref() == Some(host.name))
}
