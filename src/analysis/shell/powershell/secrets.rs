//! Follows a secret to the script's output.
//!
//! One from the environment is unknown text around its name. So it travels through variables and strings, and is lost
//! wherever a value is only compared, measured or handed to a program. What a command prints leaves traces, as in bash.

use super::binding::Bound;
use super::filter::named;
use super::session::{Session, provider};
use super::value::{Value, Values, one};
use crate::analysis::shell::interpret::Trace;
use crate::analysis::shell::value::UNKNOWN;
use crate::analysis::shell::windows;

const TAG: &str = "$secret:";

/// The name of the secret variable that `value` is the whole value of.
pub fn secret_name(value: &Value) -> Option<&str> {
    value
        .text()
        .strip_prefix(UNKNOWN)?
        .strip_prefix(TAG)?
        .strip_suffix(UNKNOWN)
}

impl Session<'_, '_> {
    /// The secret variables that a cmdlet's paths pick from the `Env:` drive.
    pub fn secrets_at(&mut self, bound: &Bound) -> Values {
        let mut secrets = Vec::new();
        for path in [bound.texts("path"), bound.texts("literalpath")].concat() {
            let Some((drive, item)) = provider(&path) else {
                continue;
            };
            if drive != "env" {
                continue;
            }
            let glob = named(if item.is_empty() { "*" } else { item.as_str() });
            let mut names = self.shell.world.variable_names();
            names.extend(self.shell.scope.variables.keys().map(ToString::to_string));
            names.retain(|name| glob.on_text(name) == Some(true));
            if names.is_empty() {
                // The agent's shell may have variables that gate's has not.
                names.push(item.replace('*', ""));
            }
            for name in names {
                let assigned = self.shell.held(&format!("$env:{}", name.to_lowercase()));
                self.shell.flow.output.extend(assigned);
                let mut values = self.environment_variable(&name);
                values.retain(|value| secret_name(value).is_some());
                secrets.extend(values);
            }
        }
        secrets
    }

    pub fn environment_variable(&mut self, name: &str) -> Values {
        let name = name.to_uppercase();
        if self.shell.variable_traces(&name).is_empty() {
            return one(windows::variable(self.shell, &name));
        }
        one(format!("{UNKNOWN}{TAG}{name}{UNKNOWN}"))
    }

    /// Runs `body`, and returns the traces of its output instead of printing them.
    pub fn captured<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, Vec<Trace>) {
        let outer = std::mem::take(&mut self.shell.flow.output);
        let result = body(self);
        (
            result,
            std::mem::replace(&mut self.shell.flow.output, outer),
        )
    }

    /// The values are printed.
    pub fn show(&mut self, values: &[Value]) {
        for value in values {
            for part in value.text().split(UNKNOWN) {
                if let Some(name) = part.strip_prefix(TAG) {
                    self.shell
                        .flow
                        .output
                        .push(Trace::Variable(name.to_owned()));
                }
            }
        }
    }
}
