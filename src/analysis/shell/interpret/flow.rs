//! Follows text that may be secret through pipes, variables and redirections, to learn whether it is ever shown.
//!
//! A trace says where some text came from. It becomes an effect only when the text reaches the command's own output,
//! or leaves for a place that gate cannot follow.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::state::Shell;
use crate::analysis::shell::effect::{Act, Analysis, Effect, Place};
use crate::analysis::shell::limit::{MAX_SETTINGS_FILE, STEPS_PER_LOOKUP};
use crate::analysis::shell::value::{Stream, is_open, setting, shown};
use crate::domain::masking::{is_secret_name, password_in_url};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trace {
    /// A file's content, or the part of it that a filter picked.
    File { place: Place, is_whole: bool },
    /// The value of this secret variable.
    Variable(String),
    /// A listing of the environment, with the secret variables that are still in it.
    Environment { names: Vec<String>, is_whole: bool },
    /// The output of the command at this index of the analysis.
    Command(usize),
}

#[derive(Default)]
pub struct Flow {
    /// What the current command can read from its input.
    pub input: Vec<Trace>,
    /// What has been printed since output was last redirected.
    pub output: Vec<Trace>,
    /// What is in the words of the current command, and of those around it.
    pub words: Vec<Trace>,
    /// The secret variables that a sourced file has set.
    pub sourced: BTreeSet<String>,
    /// What variables hold, by name, and what the command has written to files, by absolute path.
    held: BTreeMap<String, Vec<Trace>>,
}

impl Flow {
    pub fn hold(&mut self, name: &str, traces: Vec<Trace>) {
        if traces.is_empty() {
            self.held.remove(name);
        } else {
            self.held.insert(name.to_owned(), traces);
        }
    }
}

impl Shell<'_> {
    /// Runs `body`, and returns the traces of what it prints instead of printing them.
    pub fn captured(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> (Stream, Vec<Trace>) {
        let outer = std::mem::take(&mut self.flow.output);
        let output = body(self);
        (output, std::mem::replace(&mut self.flow.output, outer))
    }

    /// Runs `body`, and turns the files that it reads into traces. If it also writes, the reads stay effects.
    pub fn traced_reads(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Trace> {
        let effects = self.effects_of(body);
        let writes = effects
            .iter()
            .any(|effect| matches!(effect, Effect::File(Act::Write, _)));
        let mut traces = Vec::new();
        for effect in effects {
            match effect {
                Effect::File(Act::Read, place) if !writes => self.trace_file(place, &mut traces),
                effect => self.record(effect),
            }
        }
        if writes {
            self.expose_files(&self.flow.input.clone());
        }
        traces
    }

    fn trace_file(&mut self, place: Place, traces: &mut Vec<Trace>) {
        if let Place::Path(path) = &place {
            let path = path.to_string_lossy();
            traces.extend(self.held(&path));
            // What the command itself has spelled out is in the conversation already.
            if self.replaced.contains(&*path)
                && let Some(Stream::Text(text)) = self.contents.get(&*path)
                && !text.contains(is_open)
            {
                return;
            }
        }
        traces.push(Trace::File {
            place,
            is_whole: true,
        });
    }

    pub fn held(&mut self, name: &str) -> Vec<Trace> {
        let traces = self.flow.held.get(name).cloned().unwrap_or_default();
        self.spend(8 * traces.len());
        traces
    }

    /// What the value of a variable carries.
    pub fn variable_traces(&mut self, name: &str) -> Vec<Trace> {
        if self.scope.variables.contains_key(name) {
            return self.held(name);
        }
        if self.is_secret_variable(name) {
            return vec![Trace::Variable(name.to_owned())];
        }
        Vec::new()
    }

    /// The agent's shell may have variables that gate's has not, so a name counts even if it is not set here.
    pub fn is_secret_variable(&self, name: &str) -> bool {
        if self.flow.sourced.contains(name) {
            return true;
        }
        match self.world.variable(name) {
            Some(value) => is_secret_setting(name, &value),
            None => is_secret_name(name),
        }
    }

    /// Notes which variables in a sourced file of settings are secret. Their values are not kept.
    pub fn note_sourced(&mut self, path: &str) {
        let text = self
            .world
            .text(Path::new(path), MAX_SETTINGS_FILE)
            .unwrap_or_default();
        if !self.spend(text.len() + STEPS_PER_LOOKUP) {
            return;
        }
        for (name, value) in text.lines().filter_map(setting) {
            if is_secret_setting(name, value) {
                self.flow.sourced.insert(name.to_owned());
            }
        }
    }

    /// Ends the analysis. What has been printed by now is in the conversation.
    pub fn finish(mut self) -> Analysis {
        let printed = std::mem::take(&mut self.flow.output);
        self.expose(printed);
        self.analysis
    }

    /// The text is shown.
    pub fn expose(&mut self, traces: Vec<Trace>) {
        for trace in traces {
            match trace {
                Trace::File { place, .. } => self.record(Effect::File(Act::Read, place)),
                Trace::Variable(name) => self.record(Effect::ShowSecret(name)),
                Trace::Environment { names, .. } => {
                    if let Some(name) = names.into_iter().next() {
                        self.record(Effect::ShowSecret(name));
                    }
                }
                Trace::Command(index) => self.analysis.commands[index].is_shown = true,
            }
        }
    }

    /// The text goes to a program that may do anything with it. That is what a token is for, but not a whole file.
    pub fn expose_files(&mut self, traces: &[Trace]) {
        for trace in traces {
            if let Trace::File { place, .. } = trace {
                self.record(Effect::File(Act::Read, place.clone()));
            }
        }
    }

    /// The text is redirected to the file at the absolute `path`.
    pub fn save_traces(&mut self, path: &str, traces: Vec<Trace>) {
        match path {
            "/dev/null" => return,
            "/dev/stdout" => return self.flow.output.extend(traces),
            "/dev/stderr" | "/dev/tty" => return self.expose(traces),
            _ => {}
        }
        let mut kept = self.held(path);
        for trace in traces {
            match trace {
                Trace::File {
                    place: place @ Place::Path(_),
                    ..
                } if !path.contains(is_open) => {
                    self.record(Effect::Copy(place, shown(path).into()));
                }
                Trace::File { place, .. } => self.record(Effect::File(Act::Read, place)),
                trace => kept.push(trace),
            }
        }
        self.flow.hold(path, kept);
    }
}

fn is_secret_setting(name: &str, value: &str) -> bool {
    let is_plain = value.starts_with('/') || matches!(value, "" | "0" | "1" | "true" | "false");
    password_in_url(value).is_some() || !is_plain && is_secret_name(name)
}
