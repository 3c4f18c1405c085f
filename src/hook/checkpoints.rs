//! Takes a checkpoint before and after each call that may write, and reports what it changed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::context::Context;
use super::observed::Observed;
use super::world::Machine;
use crate::analysis::shell;
use crate::domain::event::{Event, Kind, ObservedChange};
use crate::domain::masking::masked;
use crate::domain::role;
use crate::domain::text::{clipped, digest};
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::{Reply, Verdict};
use crate::rules::decision::{Action, Checkpoint, NamedPaths};
use crate::rules::facts::DiskFacts;
use crate::rules::paths::{Protected, short_name};
use crate::rules::policy::Policy;
use crate::store::notices;
use crate::sys::files;
use crate::undo::calls::{Asker, Call, Entry, Project, Recorder};
use crate::undo::{Limits, file_list};

/// A protected file that is larger than this is a program, and too costly to read at each call.
const MAX_GUARDED_BYTES: u64 = 256 << 10;

const HOOK_FILES: &str =
    "gate.json *.sh *.bash *.zsh *.fish *.ps1 *.py *.rb *.pl *.js *.mjs *.cjs *.ts";

/// Gives the actions that follow from what it found.
pub fn take(cx: &Context<'_>, step: &Checkpoint, reply: &Reply) -> Vec<Action> {
    let mut actions = Vec::new();
    if let Err(error) = take_step(cx, step, reply, &mut actions) {
        let cause = error.root_cause();
        cx.warn(format!(
            "gate cannot take checkpoints, so `gate undo` will miss calls: {cause}"
        ));
    }
    actions
}

fn take_step(
    cx: &Context<'_>,
    step: &Checkpoint,
    reply: &Reply,
    actions: &mut Vec<Action>,
) -> Result<()> {
    let started = SystemTime::now();
    let session = &cx.event.session;
    let project = Project::around(cx.policy.real_cwd());
    if *step == Checkpoint::StartTurn {
        let undone = notices::take_for_agent(session);
        actions.extend(undone.into_iter().map(Action::TellAgent));
    }
    let is_ending = matches!(step, Checkpoint::EndTurn | Checkpoint::EndSession);
    if (is_ending && !project.has_open_calls(session)) || !cx.policy.config().takes_checkpoints() {
        return Ok(());
    }
    match step {
        Checkpoint::Open(named) => open(cx, &project, named, reply),
        Checkpoint::NoteQuestion => recorder(cx, &project)?.note_question(session, &label(cx)),
        Checkpoint::Close => close(cx, &project, &key(cx.event), started, actions),
        Checkpoint::CloseBackground(call) => close(cx, &project, call, started, actions),
        Checkpoint::StartTurn => recorder(cx, &project)?.start_turn(session),
        Checkpoint::EndTurn => {
            let mut recorder = recorder(cx, &project)?;
            if cx.event.has_background_calls == Some(false) {
                for key in recorder.background_calls(session) {
                    if let Some(entry) = recorder.close(session, &key, None)? {
                        actions.extend(report(cx, &project, &entry));
                    }
                }
            }
            recorder.end_turn(session)
        }
        Checkpoint::EndSession => recorder(cx, &project)?.end_session(session),
    }
}

fn recorder<'a>(cx: &Context<'_>, project: &'a Project) -> Result<Recorder<'a>> {
    Recorder::lock(project, Limits::of(cx.policy.config()))
}

fn open(cx: &Context<'_>, project: &Project, named: &NamedPaths, reply: &Reply) -> Result<()> {
    let event = cx.event;
    let is_edit = matches!(tool_call(event), Some(ToolCall::Edit(_)));
    let mut call = Call {
        key: key(event),
        session: event.session.clone(),
        label: label(cx),
        may_change_anything: !is_edit,
        is_in_subagent: event.agent.is_some(),
        may_end_silently: event.can.hides_failed_calls && !is_edit,
        files: named.files.clone(),
        folders: named.folders.clone(),
        ..Call::default()
    };
    if reply.verdict == Verdict::Ask {
        call.asked_by = Some(Asker::Gate);
    }
    for (_, loss) in cx.losses.borrow().iter() {
        call.has_snapshot = true;
        let files = loss.files().into_iter();
        call.files
            .extend(files.filter(|file| file.starts_with(&project.root)));
    }
    if !is_edit {
        call.guarded = guarded_files(cx, &project.root);
    }
    let mut recorder = recorder(cx, project)?;
    recorder.open(call)?;
    warn_of_gaps(cx, recorder);
    Ok(())
}

/// It takes the recorder, and so frees the project's lock.
fn warn_of_gaps(cx: &Context<'_>, recorder: Recorder<'_>) {
    for gap in recorder.gaps {
        cx.warn(format!("gate: {gap}"));
    }
}

/// The protected files that a script could change, wherever they are.
fn guarded_files(cx: &Context<'_>, root: &Path) -> Vec<PathBuf> {
    let policy = cx.policy.paths(root);
    let mut files = Vec::new();
    for (path, kind) in &policy.protected {
        let is_worth_watching = match path.metadata() {
            Ok(found) if found.is_dir() && *kind == Protected::HostHooks => {
                files.extend(hook_files(path, path.ends_with("gate")));
                continue;
            }
            Ok(found) => found.is_file() && found.len() <= MAX_GUARDED_BYTES,
            // The project's own scan finds a new folder there.
            Err(_) if path.starts_with(root) => {
                path.extension().is_some() && path.parent().is_some_and(Path::is_dir)
            }
            Err(_) => path.extension().is_some(),
        };
        if is_worth_watching && *kind != Protected::GateState {
            files.push(path.clone());
        }
    }
    files
}

/// The scripts in a folder of hooks or plugins, and gate's own files there. The rest may be logs and caches, which
/// other hooks and the host write during a call.
fn hook_files(folder: &Path, is_gates: bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in files::entries(folder) {
        let Ok(metadata) = path.symlink_metadata() else {
            continue;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_script = !name.contains('.') || role::is_listed(HOOK_FILES, &name);
        if metadata.is_dir() {
            if is_gates || name == "gate" {
                found.extend(hook_files(&path, true));
            }
        } else if (is_gates || is_script) && metadata.len() <= MAX_GUARDED_BYTES {
            found.push(path);
        }
    }
    found
}

fn close(
    cx: &Context<'_>,
    here: &Project,
    key: &str,
    now: SystemTime,
    actions: &mut Vec<Action>,
) -> Result<()> {
    if here.has_checkpoints() && close_in(cx, here, key, now, actions)? {
        return Ok(());
    }
    if let Some(ToolCall::Shell(command)) = tool_call(cx.event)
        && is_read_only(cx, command)
    {
        return Ok(());
    }
    if let Some(elsewhere) = Project::with_open_call(&cx.event.session, key) {
        close_in(cx, &elsewhere, key, now, actions)?;
    }
    Ok(())
}

/// A whole analysis would list again the folders that a search reads.
fn is_read_only(cx: &Context<'_>, command: &str) -> bool {
    if cx.event.is_powershell {
        return cx.analyse(command).is_read_only;
    }
    shell::is_read_only(command, &cx.event.cwd, &Machine)
}

/// False if the call is not open in this project.
fn close_in(
    cx: &Context<'_>,
    project: &Project,
    key: &str,
    now: SystemTime,
    actions: &mut Vec<Action>,
) -> Result<bool> {
    let session = &cx.event.session;
    let mut recorder = recorder(cx, project)?;
    let mut ran_since = None;
    if let Kind::ToolDone(result) = &cx.event.kind {
        if result.continues {
            return recorder.keep_open(session, key);
        }
        ran_since = result.duration.and_then(|span| now.checked_sub(span));
    }
    let has_lost_repository = project.has_lost_repository();
    let closed = recorder.close(session, key, ran_since)?;
    warn_of_gaps(cx, recorder);
    let Some(entry) = closed else {
        return Ok(false);
    };
    // An edit's files were judged before it ran.
    if !matches!(tool_call(cx.event), Some(ToolCall::Edit(_))) {
        actions.extend(report(cx, project, &entry));
        if has_lost_repository {
            actions.push(Action::TellUser(format!(
                "gate: .git is gone after `{}`. `gate undo` brings back files, but not the \
                 repository's history.",
                clipped(&entry.label, 80)
            )));
        }
    }
    Ok(true)
}

fn report(cx: &Context<'_>, project: &Project, entry: &Entry) -> Vec<Action> {
    let files = entry.paths();
    if files.is_empty() {
        return Vec::new();
    }
    let label = clipped(&entry.label, 80);
    let event = Event {
        kind: Kind::Changed(ObservedChange {
            id: entry.id.clone(),
            label: label.clone(),
            files,
        }),
        ..cx.event.clone()
    };
    let mut about_change = Context::new(&event, cx.policy, "");
    about_change.observed = Some(Observed::new(project, entry));
    let mut actions = about_change.decide().actions;

    let lost = entry.lost();
    if !lost.is_empty() {
        actions.push(Action::TellUser(format!(
            "gate: `{label}` deleted {} that could not be saved, so `gate undo` cannot bring it back.",
            file_list(&project.root, &lost)
        )));
    }
    actions
}

fn tool_call(event: &Event) -> Option<&ToolCall> {
    match &event.kind {
        Kind::Tool(call) | Kind::HostQuestion(call) => Some(call),
        Kind::ToolDone(result) => Some(&result.call),
        _ => None,
    }
}

/// Where a host gives no id, a call is known by its content.
fn key(event: &Event) -> String {
    match (&event.call, tool_call(event)) {
        (Some(id), _) if event.can.call_ids => id.clone(),
        (_, call) => digest(call.map(ToolCall::identity)),
    }
}

pub fn label(cx: &Context<'_>) -> String {
    let label = match tool_call(cx.event) {
        // Any agent can list the calls. Twice the label's length keeps a secret at its end whole.
        Some(ToolCall::Shell(command)) => masked(&command[..command.floor_char_boundary(400)]),
        Some(ToolCall::Mcp(call)) => call.tool.clone(),
        Some(ToolCall::Edit(edits)) => {
            let mut words = vec!["edit".to_owned()];
            for edit in edits {
                words.push(short_name(cx.policy.root(), &edit.path));
            }
            words.join(" ")
        }
        _ => String::new(),
    };
    clipped(&label, 200)
}
