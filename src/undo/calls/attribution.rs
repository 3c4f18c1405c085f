//! Decides which call made a change that a scan has found. Where none can have, it is the person's.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::log::{Cause, Certainty, FileChange};
use super::open_calls::OpenCall;
use crate::domain::time::Time;
use crate::undo::store::changed_at;

/// No host lets a foreground command run for longer, so an older call has died.
const MAX_RUNNING_TIME: Duration = Duration::from_secs(10 * 60);

/// How long after a call's end its hook may start. After a question, doubt favours the person.
const HOOK_DELAY: Duration = Duration::from_secs(2);
const HOOK_DELAY_AFTER_QUESTION: Duration = Duration::from_millis(50);

/// The event that a scan is made for.
#[derive(Debug, Clone, Copy)]
pub enum Occasion {
    /// The call at this position has ended. The host may have said when it began to run.
    CallEnded {
        position: usize,
        ran_since: Option<SystemTime>,
    },
    /// The person has had the tree to themselves, background calls apart.
    Prompt,
    Other,
}

pub struct Attribution<'a> {
    pub calls: &'a [OpenCall],
    pub occasion: Occasion,
    pub now: Time,
    pub head_moved: bool,
}

impl Attribution<'_> {
    /// The position of the call that made the change.
    pub fn of_file(&self, change: &FileChange) -> Option<(usize, Certainty)> {
        let path = &change.path.0;
        let ended = self.ended();
        if let Some(position) = ended {
            let open = &self.calls[position];
            if open.cause == Cause::Undo || open.names(path) {
                return Some((position, Certainty::Certain));
            }
        }
        // A call that waits on a question may never run.
        let mut calls = self.calls.iter();
        if let Some(position) = calls.rposition(|open| !open.call.is_asked && open.names(path)) {
            return Some((position, Certainty::Certain));
        }
        let position = self.of_unnamed()?;
        if ended == Some(position) && self.came_before(&self.calls[position], change) {
            return None;
        }
        Some((position, self.certainty(position)))
    }

    /// The position of the call that made a change which no call names.
    pub fn of_unnamed(&self) -> Option<usize> {
        if let Some(position) = self.ended() {
            return Some(position);
        }
        let is_running = |open: &OpenCall| !open.call.is_asked && self.may_be_running(open);
        let foreground = |open: &OpenCall| is_running(open) && !open.call.is_background;
        match (self.calls.iter().rposition(foreground), self.occasion) {
            (Some(position), _) => Some(position),
            (None, Occasion::Prompt) => None,
            (None, _) => self.calls.iter().rposition(is_running),
        }
    }

    pub fn ended(&self) -> Option<usize> {
        match self.occasion {
            Occasion::CallEnded { position, .. } => Some(position),
            _ => None,
        }
    }

    fn may_be_running(&self, open: &OpenCall) -> bool {
        let is_recent = open.time.is_within(MAX_RUNNING_TIME, self.now);
        open.call.may_change_anything && (open.call.is_background || is_recent)
    }

    fn certainty(&self, position: usize) -> Certainty {
        let call = &self.calls[position].call;
        let mut others = self.calls.iter();
        if others.any(|other| other.call.session != call.session && self.may_be_running(other)) {
            return Certainty::Shared;
        }
        let is_unconfirmed = call.may_end_silently && self.ended() != Some(position);
        if call.is_background || call.is_asked || is_unconfirmed {
            return Certainty::Likely;
        }
        Certainty::Certain
    }

    /// Whether the change was made while the call waited for the person's answer.
    fn came_before(&self, open: &OpenCall, change: &FileChange) -> bool {
        if let Occasion::CallEnded {
            ran_since: Some(start),
            ..
        } = self.occasion
        {
            let delay = if open.call.is_asked {
                HOOK_DELAY_AFTER_QUESTION
            } else {
                HOOK_DELAY
            };
            return last_change(&change.path.0).is_some_and(|time| time + delay < start);
        }
        // With no times to go by, what the question was not about is the person's.
        // A deleted file is the exception, since bringing it back overwrites nothing.
        let is_git_file = change.path.0.iter().any(|part| part == ".git");
        open.call.is_asked
            && open.names_any()
            && !self.head_moved
            && !is_git_file
            && change.after.is_some()
    }
}

/// For a file that is gone, the last change to the nearest folder that is left.
fn last_change(path: &Path) -> Option<SystemTime> {
    let mut found = path.ancestors().flat_map(Path::symlink_metadata);
    Some(changed_at(&found.next()?))
}
