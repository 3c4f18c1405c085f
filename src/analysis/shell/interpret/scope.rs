//! The state that a subshell inherits and cannot hand back: the folder, the variables and the functions.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::analysis::shell::syntax::Command;
use crate::analysis::shell::value::UNKNOWN;

/// The name under which the positional parameters are kept, as an array.
pub const ARGUMENTS: &str = "@";

/// A path without which a command fails.
#[derive(Debug, Clone)]
pub struct RequiredPath {
    /// Absolute.
    pub path: String,
    /// The folder that the shell is in after the failure.
    pub folder: String,
}

#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// The working folder, as a value: it may be partly unknown.
    pub folder: String,
    /// A `cd` with nothing but readers before it, while nothing depends on its success.
    pub unchecked_cd: Option<RequiredPath>,
    /// The folders that `popd` returns to.
    pub pushed: Vec<Rc<str>>,
    /// Only what the command itself has set or unset.
    pub variables: BTreeMap<Rc<str>, Variable>,
    pub functions: BTreeMap<Rc<str>, Arc<Command>>,
    /// Set once any inherited variable may be gone, as under `env -i`.
    pub is_cleared: bool,
    /// Set by `set -a`.
    pub exports_all: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// One element for a scalar, and none once it is unset.
    pub elements: Rc<[String]>,
    pub is_exported: bool,
}

impl Scope {
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.set_array(name, vec![value.into()]);
    }

    pub fn set_array(&mut self, name: &str, elements: Vec<String>) {
        let variable = Variable {
            elements: elements.into(),
            is_exported: self.exports_all || self.is_exported(name),
        };
        self.variables.insert(name.into(), variable);
    }

    /// Puts a variable back as it was before.
    pub fn restore(&mut self, name: &str, before: Option<Variable>) {
        match before {
            Some(variable) => self.variables.insert(name.into(), variable),
            None => self.variables.remove(name),
        };
    }

    fn is_exported(&self, name: &str) -> bool {
        matches!(self.variables.get(name), Some(variable) if variable.is_exported)
    }

    pub fn unexport(&mut self, name: &str) {
        if let Some(variable) = self.variables.get_mut(name) {
            variable.is_exported = false;
        }
    }

    pub fn export(&mut self, name: &str) {
        if let Some(variable) = self.variables.get_mut(name) {
            variable.is_exported = true;
        }
    }

    /// The variables that the command has put into the environment of the programs it starts.
    pub fn exports(&self) -> Vec<(&str, &str)> {
        let mut exports = Vec::new();
        for name in self.variables.keys() {
            if let Some(value) = self.exported(name) {
                exports.push((&**name, value));
            }
        }
        exports
    }

    pub fn exported(&self, name: &str) -> Option<&str> {
        let variable = self.variables.get(name)?;
        if !variable.is_exported {
            return None;
        }
        variable.elements.first().map(String::as_str)
    }

    /// The steps that a copy takes.
    pub fn size(&self) -> usize {
        self.folder.len() + 8 * (self.pushed.len() + self.variables.len() + self.functions.len())
    }

    /// Takes in the outcome of another arm of the same branch, which began in the folder `start`.
    /// A variable that the two arms leave with different values is no longer known.
    pub fn merge(&mut self, other: Self, start: &str) {
        if self.folder == start {
            self.folder = other.folder;
        } else if other.folder != start && other.folder != self.folder {
            self.folder = UNKNOWN.into();
        }
        self.is_cleared |= other.is_cleared;
        self.functions.extend(other.functions);
        for (name, theirs) in other.variables {
            let ours = self.variables.entry(name).or_insert_with(|| theirs.clone());
            ours.is_exported |= theirs.is_exported;
            if ours.elements != theirs.elements {
                ours.elements = [UNKNOWN.into()].into();
            }
        }
    }
}
