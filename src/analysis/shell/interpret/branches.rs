//! What runs only on a condition: the right sides of `&&` and `||`, and the arms of `if` and `case`.

use super::scope::Scope;
use super::state::Shell;
use crate::analysis::shell::syntax::Command;
use crate::analysis::shell::value::{Stream, is_known, is_wildcard};

impl Shell<'_> {
    pub(super) fn on_success(&mut self, body: &Command, input: &Stream) -> Stream {
        let unchecked_cd = self.scope.unchecked_cd.take();
        let folder = self.scope.folder.clone();
        let output = self.run(body, input);
        self.scope.unchecked_cd = if self.scope.folder == folder {
            unchecked_cd
        } else {
            None
        };
        output
    }

    /// The folder that the shell is really in, after a `cd` that will fail unnoticed.
    pub(super) fn folder_after_failed_cd(&mut self) -> Option<String> {
        let cd = self.scope.unchecked_cd.clone()?;
        if !is_known(&cd.path) || cd.path.contains(is_wildcard) || self.exists(&cd.path) {
            return None;
        }
        Some(cd.folder)
    }

    /// What came before is taken to succeed, so all that lasts of `body` is the variables that only it sets.
    /// Its `cd` lasts too if the disk shows that it will run, as in `cd missing || cd other`.
    pub(super) fn on_failure(&mut self, body: &Command, input: &Stream) -> Stream {
        self.scope.unchecked_cd = None;
        let required = self.required_path.take();
        let (_, mut after) = self.subshell_with_scope(|shell| {
            if let Some(required) = &required {
                shell.scope.folder.clone_from(&required.folder);
            }
            shell.run(body, input)
        });
        if let Some(required) = required
            && required.folder != after.folder
            && !self.exists(&required.path)
        {
            self.scope.folder = after.folder;
        }
        after.variables.append(&mut self.scope.variables);
        self.scope.variables = after.variables;
        Stream::EMPTY
    }

    pub(super) fn one_of(&mut self, arms: &[Command], input: &Stream) -> Stream {
        self.scope.unchecked_cd = None;
        let start = self.scope.folder.clone();
        let mut merged: Option<Scope> = None;
        let output = self.each(arms, |shell, arm| {
            let (output, after) = shell.subshell_with_scope(|shell| shell.run(arm, input));
            match &mut merged {
                Some(merged) => merged.merge(after, &start),
                None => merged = Some(after),
            }
            output
        });
        if let Some(merged) = merged {
            self.scope = merged;
        }
        output
    }
}
