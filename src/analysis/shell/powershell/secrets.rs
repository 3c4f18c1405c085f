//! Follows a secret from the environment to the script's output.
//!
//! Its value is unknown text around its name. So it travels through variables and strings, and is lost wherever a
//! value is only compared, measured or handed to a program.

use super::session::Session;
use super::value::{Value, Values, one};
use crate::analysis::shell::interpret::Trace;
use crate::analysis::shell::value::UNKNOWN;
use crate::analysis::shell::windows;

const TAG: &str = "$secret:";

impl Session<'_, '_> {
    pub fn environment_variable(&mut self, name: &str) -> Values {
        let name = name.to_uppercase();
        if self.shell.variable_traces(&name).is_empty() {
            return one(windows::variable(self.shell, &name));
        }
        one(format!("{UNKNOWN}{TAG}{name}{UNKNOWN}"))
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
