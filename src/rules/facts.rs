//! What the rules may ask about the world. A fact is looked up only when a rule asks for it.
//!
//! Every method has the answer of an empty world, so a caller supplies only the facts that it has.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::turn::Turn;
use crate::analysis::shell::{Analysis, Sweep};
use crate::domain::agent::AgentRecord;
use crate::domain::discard::{Discard, Ownership};
use crate::domain::grant::{Call, Grant};
use crate::domain::ledger::Ledger;
use crate::domain::model::{Child, ForkedSkill, Model};
use crate::domain::path::lexical;
use crate::domain::time::Time;
use crate::domain::tool_call::Edit;
use crate::domain::usage::Spending;
use crate::domain::verdict::Finding;

pub trait Facts: DiskFacts + HostFacts + StateFacts {}

impl<T: DiskFacts + HostFacts + StateFacts> Facts for T {}

/// The files, and the uncommitted work among them. Every path is absolute.
pub trait DiskFacts {
    /// Where the path leads, with every link followed.
    fn real(&self, path: &Path) -> PathBuf {
        lexical(path)
    }

    /// As [`Self::real`], but a link at the very end is not followed.
    fn real_entry(&self, path: &Path) -> PathBuf {
        lexical(path)
    }

    /// The path with a leading `~` expanded.
    fn expand_home(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn exists(&self, _path: &Path) -> bool {
        false
    }

    /// Links are followed.
    fn is_dir(&self, _path: &Path) -> bool {
        false
    }

    /// Links are followed.
    fn is_file(&self, _path: &Path) -> bool {
        false
    }

    fn is_link(&self, _path: &Path) -> bool {
        false
    }

    fn entries(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files below a folder that git does not ignore.
    /// `None` if there are too many to list.
    fn unignored_files(&self, _folder: &Path) -> Option<Vec<PathBuf>> {
        Some(Vec::new())
    }

    /// Up to `limit` bytes of a regular file, or nothing.
    fn beginning(&self, _file: &Path, _limit: usize) -> String {
        String::new()
    }

    /// The remote's branch that a push with no refspec updates, from this folder.
    fn pushed_branch(&self, _folder: &Path) -> Option<String> {
        None
    }

    /// The default branches of the remotes of the repository around this folder.
    fn default_branches(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }

    /// A script's text, or why it cannot be read.
    fn script(&self, file: &Path) -> Result<String, String> {
        Err(format!("{} does not exist", file.display()))
    }

    /// What a shell command would do in the event's folder.
    fn analyse(&self, _command: &str) -> Rc<Analysis> {
        Rc::default()
    }

    /// The work that the discard would destroy, in words, or why that cannot be measured.
    fn work_at_risk(&self, _discard: &Discard) -> Result<Option<String>, String> {
        Ok(None)
    }

    /// What the commit and push gates make of the command, in the repositories where git would not call them.
    fn unhooked_commits(&self, _analysis: &Analysis) -> Vec<Finding> {
        Vec::new()
    }

    /// Whose work a discard that has been measured would destroy.
    fn ownership(&self, _discard: &Discard) -> Ownership {
        Ownership::Person
    }

    /// A file at or below the path that holds work, and that no checkpoint can save.
    fn file_too_large_to_save(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether the real path is in the store of saved files, or is the folder that holds the store.
    fn holds_saved_files(&self, _path: &Path) -> bool {
        false
    }

    /// Whether the observed change to this file is a checkout, git's bookkeeping or a saved permission.
    fn is_routine_change(&self, _file: &Path) -> bool {
        false
    }

    /// The file's text before and after the observed change.
    fn observed_texts(&self, _file: &Path) -> Option<(String, String)> {
        None
    }

    /// Whether any of these files is tracked and has uncommitted changes.
    fn any_edited(&self, _files: &[PathBuf]) -> bool {
        false
    }
}

/// What the event's host has written down, and how it would carry a call out.
pub trait HostFacts {
    fn caller_model(&self) -> Option<String> {
        None
    }

    /// How deep the calling agent is: 1 for the session's own child.
    fn caller_depth(&self) -> Option<u64> {
        None
    }

    /// The agent type of a launch that names none.
    fn default_agent_type(&self) -> &str {
        "agent"
    }

    /// `None` if it cannot be worked out.
    fn child_model(&self, _child: Child<'_>) -> Option<Model> {
        None
    }

    /// Whether a reply to this event can put `model` into the call.
    fn can_set_model(&self, _model: &str) -> bool {
        false
    }

    /// The model that an agent CLI runs when its command names `model`.
    fn cli_model(&self, _program: &str, model: &str) -> String {
        model.to_owned()
    }

    fn forked_skill(&self, _name: &str) -> Option<ForkedSkill> {
        None
    }

    /// Each file that may be the saved workflow of this name.
    fn saved_workflows(&self, _name: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether gate's module will see this session's workflow agents before they start.
    fn has_module(&self) -> bool {
        false
    }

    /// Whether the host has filed the calling agent under this workflow run.
    fn is_in_workflow_run(&self, _run: &str) -> bool {
        false
    }

    /// Whether an edit to a host's settings leaves its hooks, plugins and environment as they are.
    fn keeps_hooks(&self, _edit: &Edit) -> bool {
        false
    }

    /// The variables with which a project's `.env` could turn gate off.
    fn unhooking_variables(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// After a change to this settings file: the key that would turn gate off, and the file that has it.
    fn key_that_drops_gate(&self, _changed: &Path) -> Option<(String, PathBuf)> {
        None
    }
}

/// What gate itself remembers.
pub trait StateFacts {
    fn now(&self) -> Time {
        Time::default()
    }

    /// What other hooks know this call by. `None` if nothing tells it from the next call.
    fn call(&self) -> Option<Call> {
        None
    }

    fn ledger(&self) -> Ledger {
        Ledger::default()
    }

    fn agent(&self, _id: &str) -> Option<AgentRecord> {
        None
    }

    fn spending(&self) -> Spending {
        Spending::default()
    }

    fn grants(&self) -> Vec<Grant> {
        Vec::new()
    }

    /// Whether this session's command was stopped, and has not run since.
    fn was_stopped(&self, _command: &str) -> bool {
        false
    }

    /// The id of the approval that admits this exact call.
    fn approval(&self) -> Option<String> {
        None
    }

    /// Whether a grant or an approval lately let an agent change this file.
    fn was_permitted(&self, _file: &Path) -> bool {
        false
    }

    /// Whether a call in this turn may have changed a file.
    fn is_turn_open(&self) -> bool {
        false
    }

    fn turn(&self) -> Turn {
        Turn::default()
    }

    /// The tests that this turn removed, switched off or altered, each in words.
    fn weakened_tests(&self) -> Vec<String> {
        Vec::new()
    }

    /// The running loop that binds this session.
    fn running_loop(&self) -> Option<&dyn RunningLoop> {
        None
    }
}

/// Files are named from the repository's top, with `/`.
pub trait RunningLoop {
    /// The repository's name for a real path, if it has one.
    fn relative(&self, path: &Path) -> Option<String>;

    /// How a command in the event's folder would name the file.
    fn name_from_cwd(&self, file: &str) -> String;

    fn objection(&self, file: &str) -> Option<OutOfScope>;

    /// Those of the files that git ignores.
    fn ignored(&self, files: &[&str]) -> Vec<String>;

    /// One of the user's files that a git command would stage, unstage, stash or discard.
    fn users_file_in(&self, sweep: &Sweep) -> Option<String>;

    /// Whether the caller is the subagent that verifies the loop's change.
    fn is_verifier_calling(&self) -> bool;
}

/// Why a loop does not let a file be changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OutOfScope {
    UsersWork,
    NoTarget,
    /// It holds the target's name.
    OutsideTarget(String),
}
