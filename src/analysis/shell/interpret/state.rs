//! The state of the shell that is being followed, the effects so far, and the limits on following it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::flow::Flow;
use super::git_state::GitState;
use super::scope::{RequiredPath, Scope};
use super::search::Search;
use crate::analysis::shell::effect::{Analysis, Effect, Times};
use crate::analysis::shell::git_step::GateCheck;
use crate::analysis::shell::limit::{
    MAX_ENTRIES, MAX_MATCHES, MAX_SEARCHED, Steps, Unreadable, deeper,
};
use crate::analysis::shell::value::Stream;
use crate::analysis::shell::world::World;

/// Records the effects of one simple command, given its words and its input, and returns what it prints.
pub type Dispatch = fn(&mut Shell, &[String], &Stream) -> Stream;

pub struct Shell<'a> {
    pub world: &'a dyn World,
    pub scope: Scope,
    /// How often the loops around the current command run it.
    pub times: Times,
    /// Commands that `trap` has put off until the shell exits.
    pub traps: Vec<String>,
    /// What the command has done so far in the repository that it last ran git in.
    pub git: GitState,
    /// Set by a command that fails if a path is missing, and cleared by the next one.
    pub required_path: Option<RequiredPath>,
    /// Whether the current command runs only on a condition.
    pub is_conditional: bool,
    /// Whether the current command runs on another machine or in a container.
    pub is_remote: bool,
    pub flow: Flow,
    pub analysis: Analysis,
    pub(super) last_input: Rc<str>,
    /// The files among `contents` that hold nothing from before the command.
    pub(super) replaced: BTreeSet<String>,
    pub(super) dispatch: Dispatch,
    /// The runs of `gate check` that must have passed for the current command to run.
    pub passed_checks: Vec<GateCheck>,
    /// The content that the command itself has given to files, by absolute path.
    pub(super) contents: BTreeMap<String, Stream>,
    /// The links that the command itself has made, and their targets.
    pub(super) links: BTreeMap<String, String>,
    pub(super) searches: Vec<Search>,
    pub(super) active_functions: Vec<String>,
    pub(super) entries_left: usize,
    pub(super) matches_left: usize,
    pub(super) search_bytes_left: usize,
    pub steps: Steps,
    pub open_nodes: usize,
    /// Wrappers, function calls and nested shells that are under way.
    depth: usize,
}

impl<'a> Shell<'a> {
    pub fn new(world: &'a dyn World, folder: &Path, dispatch: Dispatch) -> Self {
        let folder = folder
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        Self {
            world,
            scope: Scope {
                folder,
                ..Scope::default()
            },
            times: Times::Exactly(1),
            traps: Vec::new(),
            git: GitState::default(),
            required_path: None,
            is_conditional: false,
            is_remote: false,
            flow: Flow::default(),
            analysis: Analysis::default(),
            last_input: Rc::default(),
            replaced: BTreeSet::new(),
            dispatch,
            passed_checks: Vec::new(),
            contents: BTreeMap::new(),
            links: BTreeMap::new(),
            searches: Vec::new(),
            active_functions: Vec::new(),
            entries_left: MAX_ENTRIES,
            matches_left: MAX_MATCHES,
            search_bytes_left: MAX_SEARCHED,
            steps: Steps::default(),
            open_nodes: 0,
            depth: 0,
        }
    }

    pub fn record(&mut self, effect: Effect) {
        // A launch counts every time. Any other effect that a loop repeats says nothing new.
        if matches!(effect, Effect::Launch(_)) || self.analysis.effects.last() != Some(&effect) {
            self.analysis.effects.push(effect);
        }
    }

    /// Runs `body`, and returns its effects instead of recording them. Running out of steps is always recorded.
    pub fn effects_of<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Vec<Effect> {
        let outer = std::mem::take(&mut self.analysis.effects);
        body(self);
        let inner = std::mem::replace(&mut self.analysis.effects, outer);
        if self.is_spent() {
            self.give_up(&Unreadable::TooMuchWork);
        }
        inner
    }

    /// Counts work, and says whether there is room for it.
    pub fn spend(&mut self, steps: usize) -> bool {
        if self.is_spent() {
            return false;
        }
        if let Err(cause) = self.steps.spend(steps) {
            self.give_up(&cause);
            return false;
        }
        true
    }

    pub fn is_spent(&self) -> bool {
        self.steps.are_spent()
    }

    pub fn give_up(&mut self, cause: &Unreadable) -> Stream {
        self.record(Effect::CannotTell(cause.to_string()));
        Stream::EMPTY
    }

    /// Runs `body` on a copy of the scope, as a child process has.
    pub fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        self.subshell_with_scope(body).0
    }

    /// As [`Self::subshell`], and also returns the scope that `body` leaves.
    pub(super) fn subshell_with_scope(
        &mut self,
        body: impl FnOnce(&mut Self) -> Stream,
    ) -> (Stream, Scope) {
        if !self.spend(self.scope.size()) {
            return (Stream::EMPTY, Scope::default());
        }
        let outer = self.scope.clone();
        let output = body(self);
        (output, std::mem::replace(&mut self.scope, outer))
    }

    pub fn nested(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        match deeper(self.depth) {
            Ok(depth) => self.depth = depth,
            Err(cause) => return self.give_up(&cause),
        }
        let output = body(self);
        self.depth -= 1;
        output
    }

    /// Runs `body` for every item, and joins what it prints.
    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut body: impl FnMut(&mut Self, T) -> Stream,
    ) -> Stream {
        let mut output = Stream::EMPTY;
        for item in items {
            let printed = body(self, item);
            if !self.spend(printed.text().len()) {
                break;
            }
            output.append(printed);
        }
        output
    }
}
