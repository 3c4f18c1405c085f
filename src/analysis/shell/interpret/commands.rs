//! Runs scripts, lists, pipelines, simple commands, functions and redirections.

use super::scope::ARGUMENTS;
use super::state::Shell;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::limit::{MAX_DEPTH, STEPS_PER_COMMAND, Unreadable};
use crate::analysis::shell::syntax::{self, Assigned, Assignment, Command, Redirect, Word};
use crate::analysis::shell::value::Stream;

/// Each tree is shallow, but functions and `eval` stack trees up. One level of source is up to five nodes.
pub const MAX_OPEN_NODES: usize = 5 * MAX_DEPTH;

impl Shell<'_> {
    /// Runs `text` as a shell of its own, to its exit.
    pub fn run_program(&mut self, text: &str, input: &Stream) -> Stream {
        match self.parse(text) {
            Some(command) => self.run_to_exit(&command, input),
            None => Stream::EMPTY,
        }
    }

    pub fn run_to_exit(&mut self, command: &Command, input: &Stream) -> Stream {
        let outer_traps = std::mem::take(&mut self.traps);
        let output = self.nested(|shell| shell.run(command, input));
        for trap in std::mem::take(&mut self.traps) {
            self.run_text(&trap, input);
        }
        self.traps = outer_traps;
        output
    }

    /// Runs `text` in the current shell, as `eval` does.
    pub fn run_text(&mut self, text: &str, input: &Stream) -> Stream {
        match self.parse(text) {
            Some(command) => self.nested(|shell| shell.run(&command, input)),
            None => Stream::EMPTY,
        }
    }

    /// The tree of `text`. If there is none, the cause is recorded.
    pub fn parse(&mut self, text: &str) -> Option<Command> {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        match syntax::parse(&text, &mut self.steps) {
            Ok(command) => Some(command),
            Err(cause) => {
                self.give_up(&cause);
                None
            }
        }
    }

    /// Runs a program or builtin with words that are already expanded.
    pub fn execute(&mut self, words: &[String], input: &Stream) -> Stream {
        let word_bytes: usize = words.iter().map(|word| word.len() + 1).sum();
        let steps =
            STEPS_PER_COMMAND + self.scope.folder.len() + word_bytes + input.text().len() / 16;
        if words.is_empty() || !self.spend(steps) {
            return Stream::EMPTY;
        }
        self.required_path = None;
        self.note_command(words, input);
        let dispatch = self.dispatch;
        self.nested(|shell| dispatch(shell, words, input))
    }

    /// Runs a program in a child process, so that it changes nothing in this shell.
    pub fn spawn(&mut self, words: &[impl AsRef<str>], input: &Stream) -> Stream {
        let words: Vec<String> = words.iter().map(|word| word.as_ref().into()).collect();
        self.subshell(|shell| shell.execute(&words, input))
    }

    pub(super) fn run(&mut self, command: &Command, input: &Stream) -> Stream {
        if !self.spend(STEPS_PER_COMMAND) {
            return Stream::EMPTY;
        }
        if self.open_nodes == MAX_OPEN_NODES {
            return self.give_up(&Unreadable::TooDeep);
        }
        let was_conditional = self.is_conditional;
        self.is_conditional |= matches!(
            command,
            Command::OnSuccess(_)
                | Command::OnFailure(_)
                | Command::OneOf(_)
                | Command::While { .. }
        );
        self.open_nodes += 1;
        let passed_before = self.passed_checks.clone();
        let outer_words = self.flow.words.len();
        let output = self.visit(command, input);
        self.flow.words.truncate(outer_words);
        if !succeeds_only_with_its_last_command(command) {
            self.passed_checks = passed_before;
        }
        self.is_conditional = was_conditional;
        self.open_nodes -= 1;
        output
    }

    pub(super) fn run_in_subshell(&mut self, command: &Command, input: &Stream) -> Stream {
        self.subshell(|shell| shell.run(command, input))
    }

    fn visit(&mut self, command: &Command, input: &Stream) -> Stream {
        match command {
            Command::Simple { assignments, words } => self.simple(assignments, words, input),
            Command::Redirected(command, redirects) => self.redirected(command, redirects, input),
            Command::Sequence(commands) => self.sequence(commands, input),
            Command::Pipeline(stages) => self.pipeline(stages, input),
            Command::Subshell(body) => self.run_in_subshell(body, input),
            Command::OnSuccess(body) => self.on_success(body, input),
            Command::OnFailure(body) => self.on_failure(body, input),
            Command::OneOf(arms) => self.one_of(arms, input),
            Command::For { name, words, body } => self.for_loop(name, words, body, input),
            Command::Count { name, rounds, body } => self.counting_loop(name, *rounds, body, input),
            Command::While { condition, body } => self.while_loop(condition, body, input),
            Command::Function { name, body } => {
                self.scope
                    .functions
                    .insert(name.as_str().into(), body.clone());
                Stream::EMPTY
            }
            Command::Unparsed => Stream::EMPTY,
            Command::Expand(words) => {
                self.fields(words);
                Stream::EMPTY
            }
        }
    }

    fn sequence(&mut self, commands: &[Command], input: &Stream) -> Stream {
        let passed_before = self.passed_checks.clone();
        self.each(commands, |shell, command| {
            if !matches!(command, Command::OnSuccess(_)) {
                shell.git.forget_commit();
                shell.passed_checks.clone_from(&passed_before);
            }
            shell.run(command, input)
        })
    }

    fn pipeline(&mut self, stages: &[Command], input: &Stream) -> Stream {
        let mut piped = None;
        let passed_before = self.passed_checks.clone();
        let outer_input = self.flow.input.clone();
        for stage in stages {
            self.passed_checks.clone_from(&passed_before);
            let stage_input = piped.as_ref().unwrap_or(input);
            let (output, traces) = self.captured(|shell| shell.run_in_subshell(stage, stage_input));
            piped = Some(output);
            self.flow.input = traces;
        }
        let printed = std::mem::replace(&mut self.flow.input, outer_input);
        self.flow.output.extend(printed);
        self.git.forget_commit();
        piped.unwrap_or(Stream::EMPTY)
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: &Stream) -> Stream {
        let passed_before = self.passed_checks.clone();
        let words = self.command_fields(words, input);
        let mut shadowed = Vec::new();
        for assignment in assignments {
            let name = assignment.name.as_str();
            let before = self.scope.variables.get(name).cloned();
            self.assignment(assignment, input);
            // An assignment in front of a command holds for that command alone.
            if !words.is_empty() && matches!(assignment.value, Assigned::Scalar(_)) {
                self.scope.export(name);
                shadowed.push((name, before));
            }
        }
        // A substitution's exit code is lost.
        self.passed_checks = passed_before;
        let output = self.call(&words, input);
        for (name, before) in shadowed.into_iter().rev() {
            self.scope.restore(name, before);
        }
        output
    }

    fn assignment(&mut self, assignment: &Assignment, input: &Stream) {
        let outer_words = self.flow.words.len();
        let mut elements = Vec::new();
        if assignment.appends {
            let earlier = self.held(&assignment.name);
            self.flow.words.extend(earlier);
            elements = self.elements(&assignment.name).unwrap_or_default();
        }
        match &assignment.value {
            Assigned::Scalar(word) => elements = vec![elements.concat() + &self.text(word, input)],
            Assigned::Array(words) => elements.extend(self.fields(words)),
        }
        self.assign(&assignment.name, elements);
        let traces = self.flow.words.split_off(outer_words);
        self.flow.hold(&assignment.name, traces);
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
        let outer_arguments = self.scope.variables.remove(ARGUMENTS);
        self.scope.set_array(ARGUMENTS, arguments.to_vec());
        let output = self.nested(|shell| shell.run(&body, input));
        self.scope.restore(ARGUMENTS, outer_arguments);
        self.active_functions.pop();
        output
    }

    fn redirected(&mut self, command: &Command, redirects: &[Redirect], input: &Stream) -> Stream {
        let mut redirected_input = None;
        let mut input_traces = None;
        let mut destination = None;
        for redirect in redirects {
            match redirect {
                Redirect::Descriptor(word) => {
                    self.text(word, input);
                }
                Redirect::Text(word) => {
                    let outer_words = self.flow.words.len();
                    redirected_input = Some(Stream::Text(self.text(word, input)));
                    input_traces = Some(self.flow.words.split_off(outer_words));
                }
                Redirect::Input(word) => {
                    for source in self.fields(std::slice::from_ref(word)) {
                        let mut traces = self.traced_reads(|shell| shell.touch(Act::Read, &source));
                        if source.starts_with("/dev/fd/") {
                            traces = self.held(&source);
                        }
                        input_traces = Some(traces);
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
        let outer_input =
            input_traces.map(|traces| std::mem::replace(&mut self.flow.input, traces));
        let input = redirected_input.as_ref().unwrap_or(input);
        let (mut output, mut traces) = self.captured(|shell| shell.run(command, input));
        // `$(<file)` is `$(cat file)`.
        if matches!(command, Command::Simple { assignments, words } if assignments.is_empty() && words.is_empty())
            && let Some(input) = &redirected_input
        {
            output = input.clone();
            traces.clone_from(&self.flow.input);
        }
        if let Some(outer_input) = outer_input {
            self.flow.input = outer_input;
        }
        let Some((path, appends)) = destination else {
            self.flow.output.extend(traces);
            return output;
        };
        self.save_traces(&path, traces);
        self.store(&path, output, appends);
        Stream::EMPTY
    }
}

fn succeeds_only_with_its_last_command(command: &Command) -> bool {
    matches!(
        command,
        Command::Simple { .. }
            | Command::Redirected(..)
            | Command::Sequence(_)
            | Command::Subshell(_)
            | Command::OnSuccess(_)
    )
}
