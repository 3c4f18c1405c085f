//! What an agent needs to know for one iteration, within a size budget, so that a fresh one can carry on.

use serde::Serialize;

use super::{Engine, notes};
use crate::loops::state::Loop;

/// In bytes. With the limit on a target's note, a context stays under about 8 KiB.
const GOAL_BUDGET: usize = 3000;
const ERRORS_BUDGET: usize = 2000;
const NOTES_BUDGET: usize = 2000;

#[derive(Debug, Clone, Serialize)]
pub struct Context {
    /// As much of the goal as fits. The reply's own `goal` is all of it.
    #[serde(skip)]
    pub goal: String,
    pub note: Option<String>,
    pub added: Vec<String>,
    pub errors: Vec<String>,
    pub notes: Vec<String>,
}

impl Engine {
    pub(super) fn context(&self, state: &Loop) -> Context {
        let whole = &state.terms.goal;
        let goal = match &whole[..whole.floor_char_boundary(GOAL_BUDGET)] {
            part if part.len() < whole.len() => {
                format!("{part}… (`gate loop status` has the rest)")
            }
            whole => whole.to_owned(),
        };
        let mut size = 0;
        let fits = |error: &&String| {
            size += error.len();
            size <= ERRORS_BUDGET
        };
        Context {
            goal,
            note: state.target().and_then(|target| target.note.clone()),
            added: state
                .current
                .iter()
                .flat_map(|iteration| iteration.added.iter().cloned())
                .collect(),
            errors: state.errors.iter().take_while(fits).cloned().collect(),
            notes: notes::recent(&self.repo, NOTES_BUDGET),
        }
    }
}
