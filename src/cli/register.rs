//! `gate register`, and what it shares with `gate unregister`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::config::Config;
use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line};
use crate::git::Repo;
use crate::hosts::Host;
use crate::install::{self, Change, Program, Site, codex};
use crate::store::housekeeping;
use crate::sys::{env, output, paths};

/// Install gate's hooks, commands and skill in a coding agent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate register --harness all")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub(super) struct Target {
    /// The host; `all` is Claude Code, Droid, and Codex if you have it
    #[arg(long, value_enum, default_value = "claude", ignore_case = true)]
    harness: Harness,
    /// Change a project's settings and not your own [default: this repository]
    #[arg(long, value_name = "DIR")]
    project: Option<Option<PathBuf>>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Harness {
    Claude,
    Droid,
    Codex,
    All,
}

pub fn run(args: &Args) -> Result<Exit> {
    let program = Program::running()?;
    let (exit, done) = args
        .target
        .change("register", |site| install::plan_register(site, &program))?;
    let has_changed = !done.is_empty() && !args.target.dry_run;
    if has_changed {
        housekeeping::adopt_former_config();
    }
    if done.contains(&Host::Codex) {
        output::line(codex::TRUST_STEP);
        codex::pattern_advice(&Config::load(&env::cwd()?))
            .into_iter()
            .for_each(output::line);
    }
    if has_changed {
        output::line("Start a new session to load gate. `gate doctor` checks that it works.");
    }
    Ok(exit)
}

impl Target {
    /// Plans and makes each host's changes. One that fails does not hold up the rest, which are given back.
    pub(super) fn change(
        &self,
        verb: &str,
        plan: impl Fn(&Site) -> Result<Vec<Change>>,
    ) -> Result<(Exit, Vec<Host>)> {
        if !self.dry_run {
            super::require_human(verb)?;
        }
        let (mut exit, mut done) = (Exit::Fine, Vec::new());
        for site in self.sites()? {
            let planned = plan(&site)
                .map_err(|error| anyhow::anyhow!("{error:#}; mend it and run `gate {verb}` again"));
            match planned.and_then(|changes| self.apply(&site, &changes)) {
                Ok(()) => done.push(site.host),
                Err(error) => {
                    let label = output::styled(output::BAD, format!("{}:", site.host.name()));
                    output::note(format!("{label} {}", one_line(&format!("{error:#}"))));
                    exit = Exit::Failed;
                }
            }
        }
        Ok((exit, done))
    }

    fn sites(&self) -> Result<Vec<Site>> {
        let project = self
            .project
            .as_ref()
            .map(|dir| project_dir(dir.as_deref()))
            .transpose()?;
        let site = |host| {
            project
                .as_ref()
                .map_or_else(|| Site::user(host), |dir| Site::project(host, dir))
        };
        let has_codex = || install::is_present(Host::Codex) || site(Host::Codex).folder.is_dir();
        let hosts: &[Host] = match self.harness {
            Harness::Claude => &[Host::Claude],
            Harness::Droid => &[Host::Droid],
            Harness::Codex => &[Host::Codex],
            Harness::All if has_codex() => &Host::ALL,
            Harness::All => &[Host::Claude, Host::Droid],
        };
        Ok(hosts.iter().copied().map(site).collect())
    }

    fn apply(&self, site: &Site, changes: &[Change]) -> Result<()> {
        let say = |text: String| {
            output::line(format!(
                "{} {}",
                output::styled(output::STRONG, format!("{}:", site.host.name())),
                one_line(&text)
            ));
        };
        let tense = |done, planned| if self.dry_run { planned } else { done };
        let (mut installed, mut removed) = (Vec::new(), Vec::new());
        for change in changes {
            let backup = if self.dry_run { None } else { change.apply()? };
            let backup = backup
                .map(|backup| format!(" (backup: {})", backup.display()))
                .unwrap_or_default();
            match change {
                Change::Hooks { path, .. } => {
                    say(format!(
                        "{} the hooks in {}{backup}",
                        tense("updated", "would update"),
                        path.display()
                    ));
                }
                Change::Install {
                    path, edited: true, ..
                } => {
                    say(format!(
                        "{} your edited {}{backup}",
                        tense("replaced", "would replace"),
                        path.display()
                    ));
                }
                Change::Keep { path } => say(format!(
                    "left {} alone: it is not as gate wrote it",
                    path.display()
                )),
                Change::Install { path, .. } => installed.push(path),
                Change::Remove { path, .. } => removed.push(path),
            }
        }
        for (files, verb) in [
            (installed, tense("wrote", "would write")),
            (removed, tense("removed", "would remove")),
        ] {
            for folder in [Some(site.folder.clone()), site.shared_folder()]
                .into_iter()
                .flatten()
            {
                let count = files
                    .iter()
                    .filter(|file| file.starts_with(&folder))
                    .count() as u64;
                if count > 0 {
                    say(format!(
                        "{verb} {} of gate's own under {}",
                        counted(count, "file"),
                        folder.display()
                    ));
                }
            }
        }
        if changes.is_empty() {
            say(format!("nothing to change in {}", site.folder.display()));
        }
        Ok(())
    }
}

fn project_dir(given: Option<&Path>) -> Result<PathBuf> {
    let cwd = env::cwd()?;
    let Some(given) = given else {
        return Ok(Repo::around(&cwd).map_or(cwd, |repo| repo.root));
    };
    let dir = paths::real(&cwd.join(env::expand_home(given.to_owned())));
    ensure!(
        dir.is_dir(),
        "{} is not a folder; give --project one that exists",
        dir.display()
    );
    Ok(dir)
}
