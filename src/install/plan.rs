//! The changes that register gate in a site, or unregister it.

use anyhow::{Result, bail};

use super::change::Change;
use super::hook::{self, Hook};
use super::hook_file::HookFile;
use super::line::{self, Program};
use super::originals::Originals;
use super::site::Site;
use super::{bundle, merge};
use crate::hosts::Host;
use crate::sys::places;

/// What it takes for `site` to run `program` on every event that gate needs, and for nothing else of gate's to be there.
pub fn plan_register(site: &Site, program: &Program) -> Result<Vec<Change>> {
    let files = HookFile::all_in(site)?;
    for file in &files {
        if let Some(rejection) = file.rejection(site.host) {
            bail!(rejection);
        }
    }
    let command = line::command(program, site);
    let mut wanted: Vec<Vec<Hook>> = vec![Vec::new(); files.len()];
    for event in site.host.install.events {
        let index = file_for_event(site.host, &files, event.name);
        wanted[index].push(Hook::new(event, &command));
    }
    // The bundled files come first, because the hook lines refer to one of them.
    let mut changes = bundle::plan_install(site, program)?;
    changes.extend(plan_hooks(site, &files, &wanted)?);
    Ok(changes)
}

pub fn plan_unregister(site: &Site) -> Result<Vec<Change>> {
    let files = HookFile::all_in(site)?;
    let mut changes = plan_hooks(site, &files, &vec![Vec::new(); files.len()])?;
    changes.extend(bundle::plan_removal(site)?);
    Ok(changes)
}

/// The files that give one session gate's hooks, by their paths in a folder like the host's own.
pub fn files_for_one_run(host: Host, program: &Program) -> Vec<(&'static str, String)> {
    let command = line::command(program, &Site::user(host));
    let mut contents = Vec::new();
    for file in host.install.hook_files {
        let settings = hook::settings(host.install.events, &command, file.shape);
        contents.push((file.name, settings.to_string()));
    }
    for (name, text) in host.install.relay {
        contents.push((name, (*text).to_owned()));
    }
    contents
}

/// Where the first file wins, adding an event to it would silence the user's hooks in a later one.
fn file_for_event(host: Host, files: &[HookFile], event: &str) -> usize {
    if !host.install.first_file_wins {
        return 0;
    }
    files
        .iter()
        .position(|file| file.has_others_on(event))
        .unwrap_or(0)
}

/// `wanted` has the hooks for each of `files`.
fn plan_hooks(site: &Site, files: &[HookFile], wanted: &[Vec<Hook>]) -> Result<Vec<Change>> {
    let before = Originals::load(site)?;
    let mut after = Originals::default();
    let mut changes = Vec::new();
    for (file, hooks) in files.iter().zip(wanted) {
        let mut original = before.of(file.name);
        let text = merge::merge(file, hooks, &mut original)?;
        if text != file.text {
            let path = file.path().to_owned();
            if text.is_empty() && original.was_missing && !path.is_symlink() {
                changes.push(Change::Remove {
                    path,
                    top: site.folder.clone(),
                });
            } else {
                changes.push(rewrite(site, file, &text)?);
            }
        }
        if !hooks.is_empty() {
            after.set(file.name, original);
        }
    }
    changes.extend(after.plan_save(site, &before));
    Ok(changes)
}

fn rewrite(site: &Site, file: &HookFile, text: &str) -> Result<Change> {
    // A copy beside a project's file would escape the rule that keeps the file itself, and its secrets, out of git.
    let mut backup_folder = None;
    if site.project.is_some() {
        backup_folder = Some(places::state_dir().join("backups"));
    }
    Ok(Change::Hooks {
        path: file.path().to_owned(),
        text: file.encode(text)?,
        backup_folder,
    })
}
