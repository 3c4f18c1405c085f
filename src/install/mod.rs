//! Puts gate into a host, takes it out again, and finds out whether it works there.
//!
//! Every change is planned before any is made, so a file that gate cannot understand leaves its host untouched.

mod bundle;
mod change;
pub mod codex;
mod events;
pub mod health;
mod hook_file;
mod line;
mod plugin;
mod probe;
mod site;
mod survey;

use anyhow::Result;

pub use self::change::Change;
use self::hook_file::Hook;
pub use self::line::Program;
pub use self::site::{Site, is_present};
pub use self::survey::Survey;
use crate::hosts::Host;

/// What it takes for `site` to run `program` on every event that gate needs, and for nothing else of gate's to be there.
pub fn plan_register(site: &Site, program: &Program) -> Result<Vec<Change>> {
    let files = site.hook_files()?;
    if site.host == Host::Codex {
        files.iter().try_for_each(codex::accepts)?;
    }
    let command = line::command(program, site);
    let mut wanted: Vec<Vec<Hook>> = vec![Vec::new(); files.len()];
    for event in events::of(site.host) {
        let supplier = files
            .iter()
            .position(|file| site.host == Host::Droid && file.has_others_on(event.name));
        wanted[supplier.unwrap_or(0)].push(Hook::new(event, &command));
    }
    // The files first: the hook lines refer to one of them.
    let mut changes = bundle::plan(site, Some(program))?;
    for (file, hooks) in files.into_iter().zip(wanted) {
        changes.extend(file.plan(&hooks)?);
    }
    Ok(changes)
}

/// Settings that give one session gate's hooks, for a host's `--settings`.
pub fn settings_for_one_run(host: Host, program: &Program) -> serde_json::Value {
    let command = line::command(program, &Site::user(host));
    let groups = events::of(host)
        .iter()
        .map(|event| (event.name, vec![Hook::new(event, &command).group()]));
    serde_json::json!({"hooks": groups.collect::<serde_json::Value>()})
}

pub fn plan_unregister(site: &Site) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for file in site.hook_files()? {
        changes.extend(file.plan(&[])?);
    }
    changes.extend(bundle::plan(site, None)?);
    Ok(changes)
}
