//! A team's own `[[commands.rules]]`.

use super::effects::MAX_QUOTED;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::{Finding, Severity};

#[derive(Debug, Clone, Copy)]
pub struct TeamRule<'a> {
    pub words: &'a [String],
    pub action: Severity,
    pub reason: Option<&'a str>,
}

impl TeamRule<'_> {
    /// Objects if one of `commands` is the rule's program followed by its other words, in order but not always adjacent.
    pub fn judge(&self, commands: &[Vec<String>]) -> Option<Finding> {
        // `["terraform destroy"]` can only mean two words.
        let phrase = self.words.join(" ");
        let words: Vec<&str> = phrase.split_whitespace().collect();
        if !commands.iter().any(|command| matches(&words, command)) {
            return None;
        }
        let name = clipped(&words.join(" "), MAX_QUOTED);
        let mut reason = format!("`{name}` is listed in [[commands.rules]].");
        if let Some(why) = self.reason {
            reason = format!("{reason} {}", clipped(why, 500));
        }
        let way_forward = "Do the task without it, or leave this step to the user.";
        Some(Finding::new(
            self.action,
            rule::TEAM_RULE,
            name,
            reason,
            way_forward,
        ))
    }
}

fn matches(words: &[&str], command: &[String]) -> bool {
    let Some((program, mut wanted)) = words.split_first() else {
        return false;
    };
    let Some((path, arguments)) = command.split_first() else {
        return false;
    };
    if base_name(path) != base_name(program) {
        return false;
    }
    for argument in arguments {
        if let Some((next, rest)) = wanted.split_first()
            && is_word(argument, next)
        {
            wanted = rest;
        }
    }
    wanted.is_empty()
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A flag also matches with a value, as `--all` does in `--all=true`.
fn is_word(argument: &str, word: &str) -> bool {
    match argument.split_once('=') {
        Some((flag, _)) if flag == word => word.starts_with('-'),
        _ => argument == word,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_matches_its_program_and_words_in_order() {
        let cases = [
            ("terraform destroy", "terraform destroy", true),
            (
                "terraform destroy",
                "/opt/bin/terraform -chdir=infra destroy -auto-approve",
                true,
            ),
            (
                "kubectl delete --all",
                "kubectl delete pods --all=true",
                true,
            ),
            ("./deploy.sh", "scripts/deploy.sh prod", true),
            ("terraform destroy", "terraform plan -destroy", false),
            ("terraform destroy", "echo terraform destroy", false),
            ("npm run deploy", "npm deploy run", false),
            ("", "ls", false),
        ];
        for (rule, command, expected) in cases {
            let words: Vec<&str> = rule.split_whitespace().collect();
            let command: Vec<String> = command.split(' ').map(String::from).collect();
            assert_eq!(
                super::matches(&words, &command),
                expected,
                "{rule} against {command:?}"
            );
        }
    }
}
