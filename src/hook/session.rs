//! A session's start, and changes to its host's settings while it runs.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use super::{Context, refusal};
use crate::domain::event::Host;
use crate::domain::text::shell_word;
use crate::domain::verdict::{Exception, Finding, Severity, Verdict};
use crate::domain::{marker, rule};
use crate::host::settings::Settings;
use crate::store::housekeeping;
use crate::store::journal::Kind;
use crate::store::mark::Mark;
use crate::sys::{env, files, places};

pub fn start(cx: &Context<'_>, env_file: Option<&Path>) {
    // Loading the configuration is what reports a broken one.
    cx.config();
    if let Some(file) = env_file {
        prepare_shell(cx, file);
    }
    if cx.event.host == Host::Claude {
        let project = env::path("CLAUDE_PROJECT_DIR").unwrap_or_else(|| cx.event.cwd.clone()).join(".claude");
        let user = places::host_dir(Host::Claude).join("settings.json");
        for file in [user, project.join("settings.json"), project.join("settings.local.json")] {
            if Settings::read(&file).is_some_and(|settings| settings.installs_gate()) {
                installed_by(cx, &file).set();
            }
        }
    }
    housekeeping::tidy();
}

/// Lets the agent's shell find gate, and gives Droid's the marker that it lacks.
fn prepare_shell(cx: &Context<'_>, env_file: &Path) {
    let mut script = String::from("\n");
    if let Some(folder) = env::this_program().ok().as_deref().and_then(Path::parent).and_then(Path::to_str) {
        let on_path =
            env::raw("PATH").is_some_and(|path| std::env::split_paths(&path).any(|dir| dir == Path::new(folder)));
        if !on_path {
            script += &format!("export PATH=\"$PATH\":{}\n", shell_word(folder));
        }
    }
    if cx.event.host == Host::Droid {
        let session = shell_word(&cx.event.session);
        script += &format!("export {}=1\nexport {}={session}\n", marker::GATE_AGENT, marker::GATE_SESSION);
    }
    let file = files::open_private(env_file, OpenOptions::new().append(true).create(true));
    if let Err(error) = file.and_then(|mut file| file.write_all(script.as_bytes())) {
        cx.warn(format!("gate cannot prepare the agent's shell in {}: {error}", env_file.display()));
    }
}

/// Keeps the running session's hooks on, whoever changed the file.
pub fn judge_settings(cx: &Context<'_>, file: &Path) -> Verdict {
    let is_json = file.extension().is_some_and(|end| end == "json");
    let settings = is_json.then(|| Settings::read(file)).flatten();
    let drops_gate = installed_by(cx, file).is_set() && !settings.as_ref().is_some_and(Settings::installs_gate);
    let key = settings.and_then(|settings| settings.key_that_disables_gate());
    let Some(key) = key.or_else(|| drops_gate.then(|| "hooks".to_owned())) else { return Verdict::Pass };
    let reason = format!(
        "The change to `{key}` in {} would turn gate's hooks off, so this session keeps its old settings.",
        file.display()
    );
    let finding = Finding::new(
        Severity::Deny,
        rule::HOST_SETTINGS,
        file.to_string_lossy(),
        reason,
        "If you meant it, restart Claude Code.",
    );
    let verdict = refusal::settle(cx, Kind::Settings, vec![finding.with(Exception::None)]);
    if let Verdict::Deny(words) = &verdict {
        cx.tell_user(words.clone());
    }
    verdict
}

fn installed_by(cx: &Context<'_>, file: &Path) -> Mark {
    cx.session().mark(&format!("installed by {}", file.display()))
}
