//! Binds a command's arguments to its parameters, whose names may be cut short and have any letter case.

use super::value::{Value, Values, joined, texts};
use crate::analysis::shell::arguments::is_listed;

/// The parameters of every cmdlet that take a value, and the file cmdlets' that do not matter here.
const COMMON_VALUED: &str = "errora[ction] ea errorv[ariable] ev warninga[ction] wa warningv[ariable] wv \
    informationa[ction] infa outv[ariable] ov outb[uffer] pipelinev[ariable] pv progressa[ction] en[coding] \
    cred[ential] stream";
const COMMON_SWITCHES: &str = "verb[ose] deb[ug] conf[irm] cf pass[thru] fo[rce]";

#[derive(Debug, Clone)]
pub enum Argument {
    /// `-Name`, or `-Name:value`.
    Named(String, Option<Values>),
    Plain {
        values: Values,
        is_quoted: bool,
    },
}

/// Space-separated names in lower case.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// In order. The last also takes what is left over.
    pub positional: &'a str,
    pub valued: &'a str,
    pub switches: &'a str,
}

#[derive(Default)]
pub struct Bound {
    parameters: Vec<(String, Values)>,
    /// What no parameter takes.
    pub unbound: Values,
    /// Whether it is written with a Unix program's options, as in `rm -rf`.
    pub has_foreign_option: bool,
}

impl Signature<'_> {
    pub fn bind(&self, arguments: &[Argument]) -> Bound {
        let mut bound = Bound::default();
        let mut positional = Vec::new();
        let mut arguments = arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            let (spelled, attached) = match argument {
                Argument::Named(name, attached) => (name.to_lowercase(), attached),
                Argument::Plain { values, is_quoted } => {
                    bound.has_foreign_option |= !is_quoted && joined(values).starts_with('-');
                    positional.push(values);
                    continue;
                }
            };
            let Some((name, is_valued)) = self.resolve(&spelled) else {
                bound.has_foreign_option = true;
                continue;
            };
            let mut values = vec![Value::Text("True".into())];
            if let Some(attached) = attached {
                values.clone_from(attached);
            } else if is_valued && let Some(Argument::Plain { values: next, .. }) = arguments.peek()
            {
                values.clone_from(next);
                arguments.next();
            }
            bound.parameters.push((name, values));
        }

        let mut free: Vec<&str> = self.positional.split_whitespace().collect();
        free.retain(|name| !bound.is_given(name));
        for (index, values) in positional.into_iter().enumerate() {
            match free.get(index).or(free.last()) {
                Some(name) => bound.parameters.push(((*name).into(), values.clone())),
                None => bound.unbound.extend(values.iter().cloned()),
            }
        }
        bound
    }

    /// The parameter's full name, and whether it takes a value.
    fn resolve(&self, spelled: &str) -> Option<(String, bool)> {
        let lists = [
            (self.switches, false),
            (self.positional, true),
            (self.valued, true),
        ];
        for (names, is_valued) in lists {
            if is_listed(names, spelled) {
                return Some((spelled.into(), is_valued));
            }
        }
        for (names, is_valued) in lists {
            if let Some(name) = names
                .split_whitespace()
                .find(|name| name.starts_with(spelled))
            {
                return Some((name.into(), is_valued));
            }
        }
        if is_listed("l[iteralpath] lp pspath", spelled) {
            Some(("literalpath".into(), true))
        } else if is_listed("wh[atif] wi", spelled) {
            Some(("whatif".into(), false))
        } else if is_listed(COMMON_VALUED, spelled) {
            Some((spelled.into(), true))
        } else if is_listed(COMMON_SWITCHES, spelled) {
            Some((spelled.into(), false))
        } else {
            None
        }
    }
}

impl Bound {
    /// `-LiteralPath` stands in for `-Path`.
    pub fn is_given(&self, name: &str) -> bool {
        self.parameters
            .iter()
            .any(|(given, _)| given == name || name == "path" && given == "literalpath")
    }

    pub fn values(&self, name: &str) -> Values {
        let mut all = Vec::new();
        for (given, values) in &self.parameters {
            if given == name {
                all.extend(values.iter().cloned());
            }
        }
        all
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        texts(&self.values(name))
    }

    pub fn text(&self, name: &str) -> String {
        joined(&self.values(name))
    }

    /// Whether a switch is on, or may be.
    pub fn is_on(&self, name: &str) -> bool {
        !matches!(self.text(name).as_str(), "" | "False" | "0")
    }
}
