//! Loops. A body is walked once for each value that could change its effects, and otherwise once with a count.

use super::state::Shell;
use crate::analysis::shell::effect::Times;
use crate::analysis::shell::limit::MAX_ROUNDS;
use crate::analysis::shell::syntax::{Command, Part, Word};
use crate::analysis::shell::value::{NAME, Stream, is_open, is_wildcard};

impl Shell<'_> {
    /// Runs `body` once, standing for `times` runs.
    pub fn repeated(&mut self, times: Times, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = self.times;
        self.times = outer.by(times);
        let output = body(self);
        self.times = outer;
        output
    }

    /// Runs `body` for the items of a list that may hold globs and unknown parts.
    pub fn for_items(
        &mut self,
        items: &[String],
        mut body: impl FnMut(&mut Self, &str) -> Stream,
    ) -> Stream {
        if items.len() > MAX_ROUNDS && items.iter().all(|item| item.parse::<i64>().is_ok()) {
            return self.repeated(Times::of(items.len()), |shell| {
                body(shell, &NAME.to_string())
            });
        }
        self.each(items, |shell, item| {
            if item.contains(is_open) {
                return shell.repeated(Times::Unknown, |shell| body(shell, item));
            }
            let paths = if item.contains(is_wildcard) {
                shell.glob(item)
            } else {
                Vec::new()
            };
            if paths.is_empty() {
                return body(shell, item);
            }
            if paths.len() > MAX_ROUNDS {
                return shell.repeated(Times::of(paths.len()), |shell| body(shell, item));
            }
            shell.each(paths, |shell, path| body(shell, &path))
        })
    }

    pub(super) fn for_loop(
        &mut self,
        name: &str,
        words: &[Word],
        body: &Command,
        input: &Stream,
    ) -> Stream {
        let items = self.fields(words);
        self.for_items(&items, |shell, item| {
            shell.scope.set(name, item);
            shell.run(body, input)
        })
    }

    pub(super) fn counting_loop(
        &mut self,
        name: &str,
        rounds: Option<usize>,
        body: &Command,
        input: &Stream,
    ) -> Stream {
        self.scope.set(name, NAME);
        let times = match rounds {
            Some(rounds) => Times::of(rounds),
            None => Times::Unknown,
        };
        self.repeated(times, |shell| shell.run(body, input))
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &Command,
        body: &Command,
        input: &Stream,
    ) -> Stream {
        let round = |shell: &mut Self, input: &Stream| {
            shell.each([condition, body], |shell, part| shell.run(part, input))
        };
        if !reads_a_line(condition) || input.text().is_empty() {
            return self.repeated(Times::Unknown, |shell| round(shell, input));
        }
        self.for_items(&input.lines(), |shell, line| {
            round(shell, &Stream::line(line))
        })
    }
}

fn reads_a_line(condition: &Command) -> bool {
    match condition {
        Command::Simple { words, .. } => {
            matches!(words.first().map(Vec::as_slice), Some([Part::Bare(name)]) if name == "read")
        }
        Command::Sequence(commands) => {
            matches!(commands.first(), Some(first) if reads_a_line(first))
        }
        _ => false,
    }
}
