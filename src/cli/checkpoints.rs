//! What `gate undo`, `gate diff`, `gate snapshots` and `gate restore` share.

use anyhow::{Context as _, Result, bail};

use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::hosts::caller;
use crate::undo::Limits;
use crate::undo::calls::{Cause, Entry, History, Project, Recorder, Selection};

/// The session of the agent that runs this command. `None` for a person.
pub fn agent_session() -> Option<String> {
    caller::agent_marker()?;
    Some(caller::session().unwrap_or_default())
}

/// The project's log, with what open calls have done so far.
pub fn history(project: &Project) -> Result<History> {
    if !project.has_checkpoints() {
        return Ok(History::default());
    }
    // In a sandbox the log can be read, but the lock cannot be taken.
    if let Ok(mut recorder) = Recorder::lock(project, Limits::load(&project.root)) {
        recorder.catch_up()?;
    }
    History::read(project)
}

/// The entry with this id, else the last turn or the last call, of `session` if one is given.
pub fn select(
    history: &History,
    id: Option<&str>,
    is_turn: bool,
    session: Option<&str>,
) -> Result<Selection> {
    if let Some(id) = id {
        let Some(entry) = history.find(id)? else {
            let id = clipped(id, 40);
            bail!("no call here has the id `{id}`; `gate snapshots` lists them");
        };
        return Ok(Selection::of(entry));
    }
    let whose = match session {
        Some(_) => "no call of this session",
        None => "no call",
    };
    if is_turn {
        let turn = history.last_turn(session);
        return turn.with_context(|| format!("{whose} has changed files since the last prompt"));
    }
    history.last_call(session).with_context(|| {
        format!("{whose} has changed files here, or all are undone; see `gate snapshots`")
    })
}

/// Keeps an agent to its own session's calls, and from overwriting what may be the person's.
pub fn limit_to_session(selection: &mut Selection, session: &str) -> Result<()> {
    for entry in &selection.entries {
        if entry.session != session || entry.cause == Cause::Person {
            return Err(Exit::Refused.because(format!(
                "{id} is not a call of this session; ask the user to run `gate undo {id}` in a \
                 terminal of their own",
                id = entry.id
            )));
        }
        selection.only_deletions |= !entry.is_finished;
    }
    Ok(())
}

/// `` `rm a` (session 3f2a, id 10b57a0c) ``
pub fn describe(entry: &Entry) -> String {
    let Entry { id, session, .. } = entry;
    let label = clipped(&entry.label, 100);
    let session = clipped(session, 60);
    match entry.cause {
        Cause::Person => format!("{label} ({id})"),
        _ if session.is_empty() => format!("`{label}` ({id})"),
        _ if entry.is_finished => format!("`{label}` ({id}, session {session})"),
        _ => format!("`{label}` ({id}, session {session}, which has not reported back)"),
    }
}
