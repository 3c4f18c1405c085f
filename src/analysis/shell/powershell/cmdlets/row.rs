//! How a row of the cmdlet tables is written.

use crate::analysis::shell::powershell::binding::{Bound, Signature};
use crate::analysis::shell::powershell::session::{Cmdlet, Session};
use crate::analysis::shell::powershell::value::{Value, Values};

pub const fn cmdlet(
    names: &'static str,
    run: fn(&mut Session, &Bound, &[Value]) -> Values,
) -> Cmdlet {
    let signature = Signature {
        positional: "",
        valued: "",
        switches: "",
    };
    Cmdlet {
        names,
        signature,
        run,
    }
}

impl Cmdlet {
    pub const fn positional(mut self, names: &'static str) -> Self {
        self.signature.positional = names;
        self
    }

    pub const fn valued(mut self, names: &'static str) -> Self {
        self.signature.valued = names;
        self
    }

    pub const fn switches(mut self, names: &'static str) -> Self {
        self.signature.switches = names;
        self
    }
}
