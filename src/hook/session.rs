//! A session's start.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use super::{Context, settings};
use crate::domain::marker;
use crate::domain::text::shell_word;
use crate::hosts::Host;
use crate::store::housekeeping;
use crate::sys::{env, files, paths, program};

pub fn start(cx: &Context<'_>, env_file: Option<&Path>) {
    housekeeping::adopt_former_config();
    // Loading the configuration is what reports a broken one.
    cx.config();
    if let Some(file) = env_file {
        prepare_shell(cx, file);
    }
    if cx.event.host == Host::Claude {
        settings::note(cx);
    }
    housekeeping::tidy();
}

/// Lets the agent's shell find gate, and marks it: Droid's has no marker, and a client that is started from Claude
/// Code's could not otherwise be told from a person's.
fn prepare_shell(cx: &Context<'_>, env_file: &Path) {
    let mut script = String::from("\n");
    let folder = folder_missing_from_path();
    if cx.event.host == Host::Droid {
        let path = folder.and_then(|folder| {
            Some(format!(
                "{}:{folder}",
                env::raw("PATH")?.into_string().ok()?
            ))
        });
        let session = Some(cx.event.session.clone());
        for (name, value) in [
            (marker::GATE_AGENT, Some("1".into())),
            (marker::GATE_SESSION, session),
            ("PATH", path),
        ] {
            // Droid runs no shell on this file. It takes each line's value as it stands, less one pair of quotes.
            if let Some(value) = value.filter(|value| !value.contains(['\'', '\n'])) {
                script += &format!("export {name}='{value}'\n");
            }
        }
    } else {
        script += &format!("export {}=1\n", marker::GATE_AGENT);
        script.extend(
            folder.map(|folder| format!("export PATH=\"$PATH\":{}\n", shell_word(&folder))),
        );
    }
    let file = files::open_private(env_file, OpenOptions::new().append(true).create(true));
    if let Err(error) = file.and_then(|mut file| file.write_all(script.as_bytes())) {
        cx.warn(format!(
            "gate cannot prepare the agent's shell in {}: {error}",
            env_file.display()
        ));
    }
}

fn folder_missing_from_path() -> Option<String> {
    let this = paths::real(&env::this_program().ok()?);
    let is_found = program::on_path("gate")
        .iter()
        .any(|found| paths::real(found) == this);
    this.parent()
        .filter(|_| !is_found)?
        .to_str()
        .map(String::from)
}
