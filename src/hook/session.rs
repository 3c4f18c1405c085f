//! A session's start.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use super::context::Context;
use crate::domain::event::Kind;
use crate::install;
use crate::store::housekeeping;
use crate::sys::{env, files, paths, program};
use crate::undo::Snapshots;

pub fn start(cx: &Context<'_>) {
    housekeeping::adopt_former_config();
    // Loading the configuration is what reports a mistake in it.
    cx.policy.config();
    if let Kind::SessionStart {
        env_file: Some(file),
    } = &cx.event.kind
        && let Err(error) = prepare_shell(cx, file)
    {
        cx.warn(format!(
            "gate cannot prepare the agent's shell in {}: {error}",
            file.display()
        ));
    }
    if let Some(advice) = install::outdated_hooks(cx.host, &cx.event.cwd) {
        cx.warn(format!("gate: {advice}"));
    }
    cx.host.adapter.note_settings(cx.event);
    // Opening them is what takes an earlier gate's snapshots out of git's refs.
    if let Some(repo) = cx.policy.repo()
        && let Err(error) = Snapshots::open(repo)
    {
        cx.warn(format!("gate: {error:#}"));
    }
    housekeeping::tidy();
}

/// Lets the agent's shell find gate, and marks it. A client that an agent starts could not otherwise be told from a
/// person's, and some hosts set no marker at all.
fn prepare_shell(cx: &Context<'_>, env_file: &Path) -> io::Result<()> {
    let folder = folder_missing_from_path();
    let script = cx.host.adapter.shell_setup(cx.event, folder.as_deref());
    let mut file = files::open_private(env_file, OpenOptions::new().append(true).create(true))?;
    // Another hook may have left its last line open.
    file.write_all(format!("\n{script}").as_bytes())
}

fn folder_missing_from_path() -> Option<String> {
    let this = paths::real(&env::this_program().ok()?);
    for found in program::on_path("gate") {
        if paths::real(&found) == this {
            return None;
        }
    }
    let folder = this.parent()?.to_str()?;
    // In Git Bash a colon separates the folders of `PATH`.
    match folder.split_once(":\\") {
        Some((drive, rest)) if cfg!(windows) => {
            Some(format!("/{drive}/{}", rest.replace('\\', "/")))
        }
        _ => Some(folder.to_owned()),
    }
}
