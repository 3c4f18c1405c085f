//! `gate register`, and what it shares with `gate unregister`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;

use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line};
use crate::git::Repo;
use crate::hosts::Host;
use crate::install::{self, Change, Program, Site};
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
    /// The host, or `all` for each one that you have
    #[arg(long, value_parser = harness_names(), default_value = Host::DEFAULT.name, ignore_case = true)]
    harness: String,
    /// Change a project's settings and not your own [default: this repository]
    #[arg(long, value_name = "DIR")]
    project: Option<Option<PathBuf>>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// What came of changing each chosen host.
pub(super) struct Changed {
    pub exit: Exit,
    /// Those that did not fail.
    hosts: Vec<Host>,
}

fn harness_names() -> PossibleValuesParser {
    let names = Host::ALL.iter().map(|host| host.name);
    PossibleValuesParser::new(names.chain(["all"]))
}

pub fn run(args: &Args) -> Result<Exit> {
    let program = if args.target.dry_run {
        Program::running()?
    } else {
        super::require_human("register")?;
        Program::lasting()?
    };
    let plan = |site: &Site| install::plan_register(site, &program);
    let changed = args.target.change("register", plan)?;
    for host in &changed.hosts {
        if let Some(trust) = &host.install.trust {
            output::line(trust.step);
        }
        if host.install.project_needs_trust && args.target.project.is_some() {
            let title = host.title;
            output::line(format!(
                "{title} loads a project's hooks only in a folder that you trust there."
            ));
        }
    }
    if !changed.hosts.is_empty() && !args.target.dry_run {
        housekeeping::adopt_former_config();
        output::line("Start a new session to load gate. `gate doctor` checks that it works.");
    }
    Ok(changed.exit)
}

impl Target {
    /// Plans and makes each host's changes. One that fails does not hold up the rest.
    pub(super) fn change(
        &self,
        verb: &str,
        plan: impl Fn(&Site) -> Result<Vec<Change>>,
    ) -> Result<Changed> {
        if !self.dry_run {
            super::require_human(verb)?;
        }
        let mut changed = Changed {
            exit: Exit::Fine,
            hosts: Vec::new(),
        };
        for site in self.sites()? {
            let result = match plan(&site) {
                Ok(changes) => self.apply(&site, &changes),
                Err(error) => Err(anyhow!("{error:#}; mend it and run `gate {verb}` again")),
            };
            match result {
                Ok(()) => changed.hosts.push(site.host),
                Err(error) => {
                    let label = output::styled(output::BAD, format!("{}:", site.host.name));
                    output::note(format!("{label} {}", one_line(&format!("{error:#}"))));
                    changed.exit = Exit::Failed;
                }
            }
        }
        Ok(changed)
    }

    fn sites(&self) -> Result<Vec<Site>> {
        let project = match &self.project {
            Some(given) => Some(project_dir(given.as_deref())?),
            None => None,
        };
        if let Some(host) = Host::named(&self.harness) {
            return Ok(vec![Site::new(host, project.as_deref())]);
        }
        let mut sites = Vec::new();
        for host in Host::ALL.iter().copied() {
            let site = Site::new(host, project.as_deref());
            if host.install.always_in_all || install::is_present(host) || site.is_in_use() {
                sites.push(site);
            }
        }
        Ok(sites)
    }

    fn apply(&self, site: &Site, changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            say(
                site,
                &format!("nothing to change in {}", site.folder.display()),
            );
        }
        let mut written = Vec::new();
        let mut removed = Vec::new();
        for change in changes {
            let mut backup_note = String::new();
            if !self.dry_run
                && let Some(backup) = change.apply()?
            {
                backup_note = format!(" (backup: {})", backup.display());
            }
            match change {
                Change::Hooks { path, .. } => {
                    let verb = self.tense("updated", "would update");
                    let path = path.display();
                    say(site, &format!("{verb} the hooks in {path}{backup_note}"));
                }
                Change::Install { path, edited, .. } if *edited => {
                    let verb = self.tense("replaced", "would replace");
                    let path = path.display();
                    say(site, &format!("{verb} your edited {path}{backup_note}"));
                }
                Change::Keep { path } => {
                    let path = path.display();
                    say(
                        site,
                        &format!("left {path} alone: it is not as gate wrote it"),
                    );
                }
                Change::Install { path, .. } => written.push(path),
                Change::Remove { path, .. } => removed.push(path),
            }
        }
        say_counts(site, self.tense("wrote", "would write"), &written);
        say_counts(site, self.tense("removed", "would remove"), &removed);
        Ok(())
    }

    fn tense(&self, done: &'static str, planned: &'static str) -> &'static str {
        if self.dry_run { planned } else { done }
    }
}

fn say(site: &Site, text: &str) {
    let label = output::styled(output::STRONG, format!("{}:", site.host.name));
    output::line(format!("{label} {}", one_line(text)));
}

/// Says how many of `files` are in the site's folder, and how many in the shared one.
fn say_counts(site: &Site, verb: &str, files: &[&PathBuf]) {
    let mut folders = vec![site.folder.clone()];
    folders.extend(site.shared_folder());
    for folder in folders {
        let inside = files.iter().filter(|file| file.starts_with(&folder));
        let count = inside.count() as u64;
        if count > 0 {
            let count = counted(count, "file");
            let folder = folder.display();
            say(
                site,
                &format!("{verb} {count} of gate's own under {folder}"),
            );
        }
    }
}

fn project_dir(given: Option<&Path>) -> Result<PathBuf> {
    let cwd = env::cwd()?;
    let Some(given) = given else {
        return match Repo::around(&cwd) {
            Some(repo) => Ok(repo.root),
            None => Ok(cwd),
        };
    };
    let dir = paths::real(&cwd.join(env::expand_home(given.to_owned())));
    ensure!(
        dir.is_dir(),
        "{} is not a folder; give --project one that exists",
        dir.display()
    );
    Ok(dir)
}
