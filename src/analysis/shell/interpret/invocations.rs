//! Notes each simple command for the rules that match commands, on this machine or on another.

use std::rc::Rc;

use super::flow::Trace;
use super::state::Shell;
use crate::analysis::shell::effect::{Act, Effect, Invocation};
use crate::analysis::shell::value::{NAME, Stream, base_name, shown};

/// A longer value is data, and no rule's setting.
const MAX_SETTING: usize = 64;

/// Every command in a loop may see the same long list of them.
const MAX_FEEDERS: usize = 16;

impl Shell<'_> {
    pub fn note_command(&mut self, words: &[impl AsRef<str>], input: &Stream) {
        let mut invocation = Invocation {
            words: words.iter().map(|word| shown(word.as_ref())).collect(),
            is_remote: self.is_remote,
            ..Invocation::default()
        };
        self.spend(self.scope.variables.len());
        for (name, value) in self.scope.exports() {
            if value.len() <= MAX_SETTING && name.len() <= MAX_SETTING {
                invocation
                    .variables
                    .push(format!("{name}={}", shown(value)));
            }
        }
        if let Stream::Text(text) = input
            && !text.is_empty()
        {
            // Every command in a loop may see the same long input.
            let text = shown(text);
            if *self.last_input != *text {
                self.last_input = Rc::from(text);
            }
            invocation.input = Some(Rc::clone(&self.last_input));
        }
        for trace in self.flow.input.iter().take(MAX_FEEDERS) {
            if let Trace::Command(index) = trace
                && let Some(feeder) = self.analysis.commands.get(*index)
                && let Some(program) = feeder.words.first()
                && program.len() <= MAX_SETTING
            {
                invocation.fed_by.push(base_name(program).to_owned());
            }
        }
        self.flow
            .output
            .push(Trace::Command(self.analysis.commands.len()));
        self.analysis.commands.push(invocation);
    }

    /// Gives the latest command the text of the files that it names and that an earlier step wrote.
    pub fn note_written_files(&mut self, words: &[String]) {
        if self.contents.is_empty() {
            return;
        }
        let mut scripts = Vec::new();
        for word in words {
            // As in `--file=a.sql`, `@a.sql` and `.read a.sql`.
            let path = word
                .trim_end_matches(';')
                .rsplit(['=', '@', ' '])
                .next()
                .unwrap_or(word);
            if let Stream::Text(text) = self.content(path) {
                scripts.push(text);
            }
        }
        if let Some(invocation) = self.analysis.commands.last_mut() {
            invocation.scripts = scripts;
        }
    }

    /// Runs `body` on another machine or in a container. Its commands count, and so do the secrets that it shows, but
    /// it changes no file here.
    pub fn remotely(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let was_remote = std::mem::replace(&mut self.is_remote, true);
        let git = std::mem::take(&mut self.git);
        let contents = std::mem::take(&mut self.contents);
        let links = std::mem::take(&mut self.links);
        let mut output = Stream::EMPTY;
        let effects = self.effects_of(|shell| {
            output = shell.subshell(|shell| {
                shell.scope.variables.clear();
                shell.scope.functions.clear();
                shell.scope.folder = format!("/{NAME}");
                body(shell)
            });
        });
        self.is_remote = was_remote;
        self.git = git;
        self.contents = contents;
        self.links = links;
        for effect in effects {
            if matches!(
                effect,
                Effect::File(Act::Read, _) | Effect::ShowSecret(_) | Effect::Overwrite(_)
            ) {
                self.record(effect);
            }
        }
        output.transformed()
    }
}
