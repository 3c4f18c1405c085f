//! Finds what a file says that has no effect: a misspelt key or rule, or a key that belongs in the other file.

use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::{Problem, line_at};
use crate::domain::rule;
use crate::sys::files;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    Project,
}

const USER: &[Owner] = &[Owner::User];
const PROJECT: &[Owner] = &[Owner::Project];
const BOTH: &[Owner] = &[Owner::User, Owner::Project];

/// Each table, its keys, and the files in which they count. `*` stands for a name that the user chooses.
const KEYS: &[(&str, &[&str], &[Owner])] = &[
    (
        "",
        &[
            "superheavy_pattern",
            "on_heavy",
            "budget",
            "files",
            "commands",
        ],
        BOTH,
    ),
    (
        "",
        &[
            "light_pattern",
            "allow",
            "notify",
            "notify_command",
            "throttle_seconds",
            "downgrade_to",
        ],
        USER,
    ),
    (
        "budget",
        &[
            "window",
            "heavy_agents",
            "agents",
            "workflow_agents",
            "depth",
            "tokens",
        ],
        BOTH,
    ),
    ("", &["prices", "undo"], USER),
    ("undo", &["keep", "checkpoints"], USER),
    ("prices", &["*"], USER),
    (
        "prices.*",
        &["input", "output", "cache_read", "cache_write"],
        USER,
    ),
    ("files", &["forbidden", "fence", "secret"], BOTH),
    ("files", &["disable"], USER),
    ("commands", &["rules"], BOTH),
    ("commands", &["disable"], USER),
    ("commands.rules", &["words", "action", "reason"], BOTH),
    ("", &["commit", "checks"], PROJECT),
    (
        "commit",
        &[
            "behavior",
            "forbidden_patterns",
            "patterns_allowed_in",
            "max_diff_lines",
        ],
        PROJECT,
    ),
    ("checks", &["preflight", "full"], PROJECT),
    ("checks.preflight", &["*"], PROJECT),
    (
        "checks.preflight.*",
        &["run", "timeout", "blocking", "paths", "dir"],
        PROJECT,
    ),
    ("checks.full", &["*"], PROJECT),
    (
        "checks.full.*",
        &["run", "timeout", "blocking", "paths", "dir"],
        PROJECT,
    ),
    ("", &["loop"], BOTH),
    ("loop", &["iterations", "time", "retries", "risk"], BOTH),
    (
        "loop.risk",
        &["lines", "files", "modules", "s2", "s3"],
        BOTH,
    ),
    ("loop.risk", &["ordinary"], USER),
    ("", &["agents", "run"], BOTH),
    ("agents", &["*"], BOTH),
    ("agents.*", &["command", "verifier"], BOTH),
    ("run", &["timeout", "tokens", "cost"], BOTH),
];

/// Nothing for a file that is missing or does not parse: loading it reports that.
pub fn without_effect(file: &Path, owner: Owner) -> Vec<Problem> {
    let text = files::read_small(file).unwrap_or_default();
    let mut found = Vec::new();
    if let Ok(table) = DeTable::parse(&text) {
        check_table(table.get_ref(), "", owner, &mut found);
    }
    let problem = |(offset, message)| Problem {
        file: file.to_owned(),
        line: Some(line_at(&text, offset)),
        message,
    };
    found.into_iter().map(problem).collect()
}

fn check_table(table: &DeTable<'_>, at: &str, owner: Owner, found: &mut Vec<(usize, String)>) {
    let rows = KEYS.iter().filter(|(table, ..)| *table == at);
    let known: Vec<(&str, &[Owner])> = rows
        .flat_map(|(_, keys, owners)| keys.iter().map(|key| (*key, *owners)))
        .collect();
    for (key, value) in table {
        let (name, offset) = (key.get_ref().as_ref(), key.span().start);
        let Some(&(row, owners)) = known
            .iter()
            .find(|(known, _)| *known == name || *known == "*")
        else {
            let nearest = nearest(name, known.iter().map(|(known, _)| *known));
            found.push((offset, format!("unknown key `{name}`{nearest}")));
            continue;
        };
        if !owners.contains(&owner) {
            let other = if owner == Owner::User {
                "a project's"
            } else {
                "the user's"
            };
            found.push((offset, format!("`{name}` counts only in {other} file")));
            continue;
        }
        let inner = if at.is_empty() {
            row.to_owned()
        } else {
            format!("{at}.{row}")
        };
        for item in value
            .get_ref()
            .as_array()
            .map_or(std::slice::from_ref(value), |items| items)
        {
            match item.get_ref() {
                DeValue::Table(table) => check_table(table, &inner, owner, found),
                DeValue::String(id)
                    if row == "disable" && !rule::ALL.iter().any(|rule| rule.id == id) =>
                {
                    let nearest = nearest(id, rule::ALL.iter().map(|rule| rule.id));
                    found.push((item.span().start, format!("unknown rule `{id}`{nearest}")));
                }
                _ => {}
            }
        }
    }
}

fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let best = known.min_by_key(|known| strsim::damerau_levenshtein(&name.to_lowercase(), known));
    best.map(|best| format!("; the nearest is `{best}`"))
        .unwrap_or_default()
}
