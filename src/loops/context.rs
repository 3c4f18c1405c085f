//! What a fresh agent needs to know for one iteration, within a size budget.

use serde::Serialize;

use super::notes;
use super::state::Loop;
use crate::git::Repo;

/// In bytes. With the limit on a target's note, a context stays under about 8 KiB.
const GOAL_BUDGET: usize = 3000;
const ERRORS_BUDGET: usize = 2000;
const NOTES_BUDGET: usize = 2000;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Context {
    /// As much of the goal as fits. The reply's own `goal` is all of it.
    #[serde(skip)]
    pub goal: String,
    pub note: Option<String>,
    pub added: Vec<String>,
    pub errors: Vec<String>,
    pub notes: Vec<String>,
    /// For the verifier: what the change did to the tests.
    pub test_changes: Vec<String>,
}

impl Context {
    pub(super) fn of(repo: &Repo, state: &Loop) -> Self {
        let mut context = Self {
            goal: shortened_goal(&state.terms.goal),
            errors: first_errors(&state.errors),
            notes: notes::recent(repo, NOTES_BUDGET),
            ..Self::default()
        };
        if let Some(target) = state.target() {
            context.note.clone_from(&target.note);
        }
        if let Some(iteration) = &state.current {
            context.added.extend(iteration.added.iter().cloned());
        }
        context
    }
}

fn shortened_goal(goal: &str) -> String {
    if goal.len() <= GOAL_BUDGET {
        return goal.to_owned();
    }
    let start = &goal[..goal.floor_char_boundary(GOAL_BUDGET)];
    format!("{start}… (`gate loop status` has the rest)")
}

fn first_errors(errors: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut size = 0;
    for error in errors {
        size += error.len();
        if size > ERRORS_BUDGET {
            break;
        }
        kept.push(error.clone());
    }
    kept
}
