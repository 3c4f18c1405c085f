//! Decides which call made a change that a scan has found. Where none can have, it is the person's.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::entry::{Cause, Certainty, FileChange};
use super::open_calls::{Asker, OpenCall};
use crate::domain::time::Time;
use crate::undo::store::changed_at;

/// No host lets a foreground command run for longer, so an older call has died.
const MAX_RUNNING_TIME: Duration = Duration::from_secs(10 * 60);

/// How long after a call's end its hook may start. A change is the person's only if it is older
/// than the call by more than this.
const HOOK_DELAY: Duration = Duration::from_secs(2);
const HOOK_DELAY_AFTER_QUESTION: Duration = Duration::from_millis(700);
/// For a file that gate's question was not about.
const HOOK_DELAY_BESIDE_QUESTION: Duration = Duration::from_millis(50);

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
        let mut calls = self.calls.iter();
        if let Some(position) = calls.rposition(|open| may_have_run(open) && open.names(path)) {
            return Some((position, Certainty::Certain));
        }
        let position = self.of_unnamed()?;
        if ended == Some(position) && self.came_before(position, change) {
            return None;
        }
        Some((position, self.certainty(position)))
    }

    /// The position of the call that made a change which no call names.
    pub fn of_unnamed(&self) -> Option<usize> {
        if let Some(position) = self.ended() {
            return Some(position);
        }
        let is_running = |open: &OpenCall| may_have_run(open) && self.may_be_running(open);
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
        let may_have_waited = call.asked_by.is_some() && self.ran_since(position).is_none();
        if call.is_background || may_have_waited || is_unconfirmed {
            return Certainty::Likely;
        }
        Certainty::Certain
    }

    /// When the call at `position` began to run, if it has ended and the host says.
    fn ran_since(&self, position: usize) -> Option<SystemTime> {
        match self.occasion {
            Occasion::CallEnded { ran_since, .. } if self.ended() == Some(position) => ran_since,
            _ => None,
        }
    }

    /// Whether a change that the call does not name was made while it waited for the person.
    fn came_before(&self, position: usize, change: &FileChange) -> bool {
        let open = &self.calls[position];
        let path = &change.path.0;
        // Bringing a deleted file back overwrites nothing, so doubt there favours the call.
        let is_beside_question = open.call.asked_by == Some(Asker::Gate)
            && open.names_any()
            && !self.head_moved
            && !path.iter().any(|part| part == ".git")
            && change.after.is_some();
        let Some(start) = self.ran_since(position) else {
            return is_beside_question;
        };
        let delay = match open.call.asked_by {
            Some(_) if is_beside_question => HOOK_DELAY_BESIDE_QUESTION,
            Some(_) => HOOK_DELAY_AFTER_QUESTION,
            None => HOOK_DELAY,
        };
        last_change(path).is_some_and(|time| time + delay < start)
    }
}

/// A call that waits on gate's question may never run.
fn may_have_run(open: &OpenCall) -> bool {
    open.call.asked_by != Some(Asker::Gate) && !open.is_presumed_over
}

/// For a file that is gone, the last change to the nearest folder that is left.
fn last_change(path: &Path) -> Option<SystemTime> {
    let mut found = path.ancestors().flat_map(Path::symlink_metadata);
    Some(changed_at(&found.next()?))
}
