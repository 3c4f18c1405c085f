//! Changes to variables, and to those among them by which gate knows an agent and finds its files.

use super::state::Shell;
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::value::{is_known, is_wildcard};

const GATE_LOCATIONS: &str = "GATE_CONFIG GATE_GRANTS GATE_STATE";

impl Shell<'_> {
    /// Sets a variable, or unsets it if there are no elements.
    pub fn assign(&mut self, name: &str, elements: Vec<String>) {
        // A marker that is `0` counts as unset.
        if elements
            .iter()
            .all(|element| element.is_empty() || element == "0")
        {
            self.note_cleared(name);
        }
        let is_first_change = !self.scope.variables.contains_key(name);
        self.scope.set_array(name, elements);
        // A variable that came from the environment is exported already.
        if is_first_change && self.world.variable(name).is_some() {
            self.scope.export(name);
        }
    }

    /// Records the clearing of a marker, whatever runs afterwards: a script can reach gate as well as a command can.
    pub fn note_cleared(&mut self, name: &str) {
        if self.world.is_marker(name) {
            self.record(Effect::MarkerTampered(name.into()));
        } else if !is_known(name) || name.contains(is_wildcard) && !name.ends_with(']') {
            // It may be any variable.
            self.scope.is_cleared = true;
        }
    }

    /// For a program that is gate or will call it: records anything that would make gate misjudge its caller.
    pub fn check_environment(&mut self) {
        if self.scope.is_cleared {
            self.record(Effect::MarkerTampered("the environment".into()));
        }
        let world = self.world;
        self.check_unchanged(|name| world.is_marker(name) || is_listed(GATE_LOCATIONS, name));
    }

    /// Records the first variable that `matters` and that the command has changed.
    pub fn check_unchanged(&mut self, matters: impl Fn(&str) -> bool) {
        if let Some(name) = self.scope.variables.keys().find(|name| matters(name)) {
            self.record(Effect::MarkerTampered(name.to_string()));
        }
    }

    /// Leaves only the variables that a new shell would inherit.
    pub fn drop_unexported(&mut self) {
        let world = self.world;
        self.scope
            .variables
            .retain(|name, variable| variable.is_exported || world.is_marker(name));
    }
}
