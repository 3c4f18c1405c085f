//! Walks the tree as a shell would, keeping track of the folder, the variables and what flows through pipes, and
//! records effects where a shell would cause them. Every arm of a branch is walked, and commands are taken to succeed.

mod branches;
mod expand;
mod loops;
mod parameter;
mod places;
mod scope;
mod search;

use std::collections::BTreeMap;
use std::path::Path;

pub use self::branches::Premise;
pub use self::scope::ARGUMENTS;
use self::scope::Scope;
pub use self::search::{Pattern, Search, Test};
use super::effect::{Act, Effect, Times};
use super::limit::{MAX_DEPTH, MAX_ENTRIES, Steps, Unreadable, deeper};
use super::syntax::{self, Assigned, Assignment, Command, Redirect, Word};
use super::value::{Stream, shown};
use super::world::World;
use super::{Analysis, programs};

/// What visiting one node of the tree, or recording one effect, counts for.
const STEPS_PER_COMMAND: usize = 64;
/// Each tree is shallow, but functions and `eval` stack trees up. One level of source is up to five nodes.
const MAX_OPEN_NODES: usize = 5 * MAX_DEPTH;

pub struct Shell<'a> {
    pub world: &'a dyn World,
    pub scope: Scope,
    /// How often the loops around the current command run it.
    pub times: Times,
    /// Commands that `trap` has put off until the shell exits.
    pub traps: Vec<String>,
    /// What the command has done so far in the repository that it last ran git in.
    pub git: programs::GitSteps,
    /// Set by a command that fails if a path is missing, and cleared by the next one.
    pub premise: Option<Premise>,
    pub analysis: Analysis,
    /// The content that the command itself has given to files, by absolute path.
    contents: BTreeMap<String, Stream>,
    /// The links that the command itself has made, and their targets.
    links: BTreeMap<String, String>,
    searches: Vec<Search>,
    active_functions: Vec<String>,
    entries_left: usize,
    searched_bytes: usize,
    steps: Steps,
    /// Wrappers, function calls and nested shells that are under way.
    depth: usize,
    open_nodes: usize,
}

impl<'a> Shell<'a> {
    pub fn new(world: &'a dyn World, folder: &Path) -> Self {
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
            git: programs::GitSteps::default(),
            premise: None,
            analysis: Analysis::default(),
            contents: BTreeMap::new(),
            links: BTreeMap::new(),
            searches: Vec::new(),
            active_functions: Vec::new(),
            entries_left: MAX_ENTRIES,
            searched_bytes: 0,
            steps: Steps::default(),
            depth: 0,
            open_nodes: 0,
        }
    }

    pub fn record(&mut self, effect: Effect) {
        // A launch counts every time. Any other effect that a loop repeats says nothing new.
        if matches!(effect, Effect::Launch(_)) || self.analysis.effects.last() != Some(&effect) {
            self.analysis.effects.push(effect);
        }
    }

    /// Runs `body`, and records only what `keep` makes of its effects.
    pub fn keeping(
        &mut self,
        keep: impl Fn(Effect) -> Option<Effect>,
        body: impl FnOnce(&mut Self),
    ) {
        self.effects_of(body)
            .into_iter()
            .filter_map(keep)
            .for_each(|effect| self.record(effect));
    }

    /// Runs `body`, and returns its effects instead of recording them. Running out of steps is always recorded.
    pub fn effects_of(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Effect> {
        let outer = std::mem::take(&mut self.analysis);
        body(self);
        let inner = std::mem::replace(&mut self.analysis, outer);
        if self.is_spent() {
            self.give_up(&Unreadable::TooMuchWork);
        }
        inner.effects
    }

    /// Counts work, and says whether there is room for it.
    pub fn spend(&mut self, steps: usize) -> bool {
        !self.steps.are_spent()
            && self
                .steps
                .spend(steps)
                .map_err(|cause| self.give_up(&cause))
                .is_ok()
    }

    pub fn is_spent(&self) -> bool {
        self.steps.are_spent()
    }

    fn give_up(&mut self, cause: &Unreadable) -> Stream {
        self.record(Effect::CannotTell(cause.to_string()));
        Stream::EMPTY
    }

    /// Runs `text` as a shell of its own, to its exit.
    pub fn run_program(&mut self, text: &str, input: &Stream) -> Stream {
        let outer_traps = std::mem::take(&mut self.traps);
        let output = self.run_text(text, input);
        for trap in std::mem::take(&mut self.traps) {
            self.run_text(&trap, input);
        }
        self.traps = outer_traps;
        output
    }

    /// Runs `text` in the current shell, as `eval` does.
    pub fn run_text(&mut self, text: &str, input: &Stream) -> Stream {
        match syntax::parse(
            &text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"),
            &mut self.steps,
        ) {
            Ok(command) => self.nested(|shell| shell.run(&command, input)),
            Err(cause) => self.give_up(&cause),
        }
    }

    /// Runs a program or builtin with words that are already expanded.
    pub fn execute(&mut self, words: &[String], input: &Stream) -> Stream {
        let size = self.scope.folder.len() + words.iter().map(|word| word.len() + 1).sum::<usize>();
        if words.is_empty() || !self.spend(STEPS_PER_COMMAND + size + input.text().len() / 16) {
            return Stream::EMPTY;
        }
        self.premise = None;
        self.analysis
            .commands
            .push(words.iter().map(|word| shown(word)).collect());
        self.nested(|shell| programs::run(shell, words, input))
    }

    /// Runs `body` on a copy of the scope, as a child process has.
    pub fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if !self.spend(self.scope.size()) {
            return Stream::EMPTY;
        }
        let outer = self.scope.clone();
        let output = body(self);
        self.scope = outer;
        output
    }

    fn nested(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        match deeper(self.depth) {
            Ok(depth) => self.depth = depth,
            Err(cause) => return self.give_up(&cause),
        }
        let output = body(self);
        self.depth -= 1;
        output
    }

    fn run(&mut self, command: &Command, input: &Stream) -> Stream {
        if !self.spend(STEPS_PER_COMMAND) {
            return Stream::EMPTY;
        }
        if self.open_nodes == MAX_OPEN_NODES {
            return self.give_up(&Unreadable::TooDeep);
        }
        self.open_nodes += 1;
        let output = self.visit(command, input);
        self.open_nodes -= 1;
        output
    }

    fn visit(&mut self, command: &Command, input: &Stream) -> Stream {
        match command {
            Command::Simple { assignments, words } => self.simple(assignments, words, input),
            Command::Redirected(command, redirects) => self.redirected(command, redirects, input),
            Command::Sequence(commands) => self.each(commands, |shell, command| {
                if !matches!(command, Command::Sequel(_)) {
                    shell.git.doubt_commit();
                }
                shell.run(command, input)
            }),
            Command::Pipeline(stages) => {
                let mut piped = None;
                for stage in stages {
                    piped = Some(
                        self.subshell(|shell| shell.run(stage, piped.as_ref().unwrap_or(input))),
                    );
                }
                self.git.doubt_commit();
                piped.unwrap_or(Stream::EMPTY)
            }
            Command::Subshell(body) => self.subshell(|shell| shell.run(body, input)),
            Command::Sequel(body) => self.sequel(body, input),
            Command::Fallback(body) => self.fallback(body, input),
            Command::OneOf(arms) => self.one_of(arms, input),
            Command::For { name, words, body } => self.for_each(name, words, body, input),
            Command::Count { name, rounds, body } => self.count(name, *rounds, body, input),
            Command::While { condition, body } => self.repeat_while(condition, body, input),
            Command::Function { name, body } => {
                self.scope
                    .functions
                    .insert(name.as_str().into(), body.clone());
                Stream::EMPTY
            }
            Command::Expand(words) => {
                self.fields(words);
                Stream::EMPTY
            }
        }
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

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: &Stream) -> Stream {
        let words = self.command_fields(words, input);
        let mut shadowed = Vec::new();
        for assignment in assignments {
            let name = assignment.name.as_str();
            let is_prefix = !words.is_empty() && matches!(assignment.value, Assigned::Scalar(_));
            let before = self.scope.variables.get(name).cloned();
            self.assignment(assignment, input);
            if is_prefix {
                self.scope.export(name);
                shadowed.push((name, before));
            }
        }
        let output = self.call(&words, input);
        for (name, before) in shadowed.into_iter().rev() {
            match before {
                Some(variable) => self.scope.variables.insert(name.into(), variable),
                None => self.scope.variables.remove(name),
            };
        }
        output
    }

    fn assignment(
        &mut self,
        Assignment {
            name,
            appends,
            value,
        }: &Assignment,
        input: &Stream,
    ) {
        let mut elements = if *appends {
            self.elements(name).unwrap_or_default()
        } else {
            Vec::new()
        };
        match value {
            Assigned::Scalar(word) => elements = vec![elements.concat() + &self.text(word, input)],
            Assigned::Array(words) => elements.extend(self.fields(words)),
        }
        self.assign(name, elements);
    }

    /// Sets a variable, or unsets it if there are no elements.
    pub fn assign(&mut self, name: &str, elements: Vec<String>) {
        if elements.iter().all(String::is_empty) {
            programs::variable_cleared(self, name);
        }
        self.scope.set_array(name, elements);
    }

    fn call(&mut self, words: &[String], input: &Stream) -> Stream {
        let Some((name, arguments)) = words.split_first() else {
            return Stream::EMPTY;
        };
        let Some(body) = self.scope.functions.get(name.as_str()).cloned() else {
            return self.execute(words, input);
        };
        if self.active_functions.contains(name) {
            return input.transformed();
        }
        self.active_functions.push(name.clone());
        let outer = self.scope.variables.remove(ARGUMENTS);
        self.scope.set_array(ARGUMENTS, arguments.to_vec());
        let output = self.nested(|shell| shell.run(&body, input));
        self.scope.variables.remove(ARGUMENTS);
        self.scope
            .variables
            .extend(outer.map(|outer| (ARGUMENTS.into(), outer)));
        self.active_functions.pop();
        output
    }

    fn redirected(&mut self, command: &Command, redirects: &[Redirect], input: &Stream) -> Stream {
        let mut redirected_input = None;
        let mut destination = None;
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => {
                    redirected_input = Some(Stream::Text(self.text(word, input)))
                }
                Redirect::Input(word) => {
                    for source in self.fields(std::slice::from_ref(word)) {
                        self.touch(Act::Read, &source);
                        redirected_input = Some(self.content(&source));
                    }
                }
                Redirect::Output {
                    target,
                    is_stdout,
                    appends,
                } => {
                    for target in self.fields(std::slice::from_ref(target)) {
                        self.touch(Act::Write, &target);
                        if *is_stdout {
                            destination = Some((self.absolute(&target), *appends));
                        }
                    }
                }
            }
        }
        let output = self.run(command, redirected_input.as_ref().unwrap_or(input));
        let Some((path, appends)) = destination else {
            return output;
        };
        self.store(&path, output, appends);
        Stream::EMPTY
    }
}
