//! The state of one PowerShell process. The folder and the environment are the [`Shell`]'s.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::binding::{Bound, Signature};
use super::syntax::Block;
use super::value::{Value, Values, from_stream, one, texts, to_stream};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::read_only::is_reading_command;
use crate::analysis::shell::value::{NAME, UNKNOWN, globbing};
use crate::analysis::shell::windows;

/// A row of the cmdlet tables.
pub struct Cmdlet {
    /// Its name, and then its aliases.
    pub names: &'static str,
    pub signature: Signature<'static>,
    pub run: fn(&mut Session, &Bound, &[Value]) -> Values,
}

pub struct Session<'s, 'w> {
    pub shell: &'s mut Shell<'w>,
    pub find_cmdlet: fn(&str) -> Option<&'static Cmdlet>,
    pub variables: BTreeMap<String, Values>,
    pub functions: BTreeMap<String, Arc<Block>>,
    pub aliases: BTreeMap<String, String>,
    pub active_blocks: Vec<Arc<Block>>,
    /// The cmdlets under their full names, for the rules that match commands.
    pub cmdlets_run: Vec<Vec<String>>,
    /// Cleared by anything that is not known to be harmless.
    pub is_read_only: bool,
}

impl<'s, 'w> Session<'s, 'w> {
    pub fn new(shell: &'s mut Shell<'w>, find_cmdlet: fn(&str) -> Option<&'static Cmdlet>) -> Self {
        Self {
            shell,
            find_cmdlet,
            variables: BTreeMap::new(),
            functions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            active_blocks: Vec::new(),
            cmdlets_run: Vec::new(),
            is_read_only: true,
        }
    }

    /// Assigning to `$home` or `$pid` fails and the script goes on, so the built-in values come first.
    pub fn variable(&mut self, name: &str) -> Values {
        if let Some(name) = name.strip_prefix("env:") {
            return self.environment_variable(name);
        }
        match name {
            "null" => Vec::new(),
            "true" => one("True"),
            "false" => one("False"),
            "pid" => one(NAME),
            "home" => one(self.shell.variable("HOME")),
            "psitem" => self.variable("_"),
            _ if self.variables.contains_key(name) => self.variables[name].clone(),
            "pwd" => one(self.shell.scope.folder.as_str()),
            "profile" => one(self.shell.variable("HOME") + "/Documents/PowerShell/profile.ps1"),
            _ => one(UNKNOWN),
        }
    }

    pub fn set_variable(&mut self, name: &str, values: Values) {
        match name.strip_prefix("env:") {
            Some(name) => {
                self.is_read_only = false;
                windows::set_variable(self.shell, name, &texts(&values).join(" "));
            }
            None => {
                self.variables.insert(name.into(), values);
            }
        }
    }

    /// Runs the Unix program that does what a cmdlet does.
    pub fn unix(&mut self, start: &[&str], operands: &[String], input: &[Value]) -> Values {
        let mut words: Vec<String> = start.iter().map(|&word| word.into()).collect();
        words.extend_from_slice(operands);
        self.is_read_only &= is_reading_command(&words);
        from_stream(self.shell.execute(&words, &to_stream(input)))
    }

    /// The path that `text` names, without wildcards.
    pub fn path(&mut self, text: &str) -> String {
        windows::path_with_home(self.shell, text)
    }

    /// Each one repeats the folder, so it counts as that much work.
    pub fn absolute(&mut self, path: &str) -> String {
        if !self.shell.spend(self.shell.scope.folder.len()) {
            return UNKNOWN.into();
        }
        self.shell.absolute(path)
    }

    /// The files that a cmdlet acts on: `-Path`, `-LiteralPath`, or else what is piped in.
    pub fn paths(&mut self, bound: &Bound, input: &[Value]) -> Vec<String> {
        let mut patterns = bound.texts("path");
        if !bound.is_given("path") {
            patterns = texts(input);
        }
        let mut spelled: Vec<String> = patterns.iter().map(|path| globbing(path)).collect();
        spelled.extend(bound.texts("literalpath"));
        let mut paths = Vec::new();
        for text in spelled {
            if provider(&text).is_none() {
                paths.push(self.path(&text));
            }
        }
        paths
    }
}

/// The drive and the item of a path that is no file, such as `Env:CI` or `HKCU:\Software`, in lower case.
pub fn provider(path: &str) -> Option<(String, String)> {
    let (drive, item) = path.split_once(':')?;
    if drive.len() < 2 || !drive.chars().all(|c| c.is_ascii_alphabetic()) {
        return None;
    }
    let item = item.trim_start_matches(['/', '\\']);
    Some((drive.to_lowercase(), item.to_lowercase()))
}
