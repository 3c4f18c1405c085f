//! What runs only on a condition: the right sides of `&&` and `||`, and the arms of `if` and `case`.

use super::{Scope, Shell};
use crate::analysis::shell::syntax::Command;
use crate::analysis::shell::value::{Stream, is_known, is_wildcard};

/// A path without which a command fails.
#[derive(Debug, Clone)]
pub struct Premise {
    /// Absolute.
    pub path: String,
    /// The folder that the shell is in after the failure.
    pub folder: String,
}

impl Shell<'_> {
    pub(super) fn sequel(&mut self, body: &Command, input: &Stream) -> Stream {
        let unchecked = self.scope.unchecked_cd.take();
        let folder = unchecked.as_ref().map(|_| self.scope.folder.clone());
        let output = self.run(body, input);
        self.scope.unchecked_cd = unchecked.filter(|_| folder.as_ref() == Some(&self.scope.folder));
        output
    }

    /// The folder that the shell is really in, if the command began with a `cd` that will fail unnoticed.
    pub(super) fn stranded_in(&mut self) -> Option<String> {
        let Premise { path, folder } = self.scope.unchecked_cd.clone()?;
        (is_known(&path) && !path.contains(is_wildcard) && self.kind(&path).is_none())
            .then_some(folder)
    }

    /// What came before is taken to succeed, so all that lasts of `body` is the variables that only it sets.
    /// Its `cd` lasts too if the disk shows that it will run, as in `cd missing || cd other`.
    pub(super) fn fallback(&mut self, body: &Command, input: &Stream) -> Stream {
        self.scope.unchecked_cd = None;
        let (mut outcome, premise) = (Scope::default(), self.premise.take());
        self.subshell(|shell| {
            if let Some(premise) = &premise {
                shell.scope.folder.clone_from(&premise.folder);
            }
            shell.run(body, input);
            outcome = std::mem::take(&mut shell.scope);
            Stream::EMPTY
        });
        if premise.is_some_and(|premise| {
            premise.folder != outcome.folder && self.kind(&premise.path).is_none()
        }) {
            self.scope.folder = outcome.folder;
        }
        outcome.variables.append(&mut self.scope.variables);
        self.scope.variables = outcome.variables;
        Stream::EMPTY
    }

    pub(super) fn one_of(&mut self, arms: &[Command], input: &Stream) -> Stream {
        self.scope.unchecked_cd = None;
        let start = self.scope.folder.clone();
        let mut merged: Option<Scope> = None;
        let output = self.each(arms, |shell, arm| {
            shell.subshell(|shell| {
                let output = shell.run(arm, input);
                let outcome = std::mem::take(&mut shell.scope);
                match &mut merged {
                    Some(merged) => merged.merge(outcome, &start),
                    None => merged = Some(outcome),
                }
                output
            })
        });
        if let Some(merged) = merged {
            self.scope = merged;
        }
        output
    }
}
