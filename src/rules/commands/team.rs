//! A team's own `[[commands.rules]]`.

use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::{Finding, Severity};

/// Objects if one of `commands` is the rule's program followed by its other words, in order but not always adjacent.
pub fn judge(
    words: &[String],
    action: Severity,
    why: Option<&str>,
    commands: &[Vec<String>],
) -> Option<Finding> {
    // `["terraform destroy"]` can only mean two words.
    let words: Vec<&str> = words
        .iter()
        .flat_map(|word| word.split_whitespace())
        .collect();
    if !commands.iter().any(|command| matches(&words, command)) {
        return None;
    }
    let name = clipped(&words.join(" "), super::QUOTED);
    let why = why
        .map(|why| format!(" {}", clipped(why, 500)))
        .unwrap_or_default();
    let reason = format!("`{name}` is listed in [[commands.rules]].{why}");
    Some(Finding::new(
        action,
        rule::TEAM_RULE,
        name,
        reason,
        "Do the task without it, or leave this step to the user.",
    ))
}

fn matches(words: &[&str], command: &[String]) -> bool {
    let (Some((program, wanted)), Some((path, arguments))) =
        (words.split_first(), command.split_first())
    else {
        return false;
    };
    let base_name = |path: &'_ str| path.rsplit('/').next().map(str::to_owned);
    let mut arguments = arguments.iter();
    let is_given = |word: &&str| {
        arguments.any(|given| {
            given == word || word.starts_with('-') && given.split('=').next() == Some(word)
        })
    };
    base_name(path) == base_name(program) && wanted.iter().all(is_given)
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
