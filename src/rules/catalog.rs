//! What each rule that is written in Rust is for, in one line. A pack's rules describe themselves.

use crate::domain::rule::Rule;
use crate::domain::verdict::Severity;

/// The rules that ask, by id.
const ASKING: &str = "\
secret-read: A secret file is shown, copied or sent.
discard-work: Uncommitted work, a stash, an unmerged branch or a worktree would be lost.
force-push: History on a remote is replaced or deleted, other than with a lease on a short-lived branch.
sudo: Something runs as another user.
delete-outside: A broad delete lies outside the project and the temp folder.
delete-unknown: The target of a broad delete is only known at run time.
run-download: A download is run as code.
uncounted-launches: A loop of unknown length starts agents on a model that may be heavy.
unreadable-command: A command does not parse, passes a limit, or pipes unknown text into a shell.
team-rule: One of your own [[commands.rules]] matches. This name stands for all of them.
startup-file: A shell's start-up file in the home is overwritten or deleted.
authorized-keys: The keys that may log in over SSH are changed.
mode-outside: A recursive change of mode or owner lies outside the project and the temp folder.
inline-delete: Inline code deletes a folder outside the project and the temp folder.
secret-variable: A secret from the environment is printed.";

const DENYING: &str = "\
heavy-model: An agent is launched on a heavy model.
workflow-model: A workflow may run agents on a heavy model.
budget-heavy-agents: Too many agents inherit a heavy model.
budget-agents: Too many agents are launched.
budget-workflow-agents: One workflow launches too many agents.
budget-depth: Agents are nested too deeply.
budget-tokens: The session's tokens are spent.
budget-cost: The session has spent its dollars.
budget-daily-cost: All sessions together have spent the day's dollars.
budget-plan-percent: A subscription's window is fuller than its cap.
forbidden-path: A path in [files] forbidden is changed.
outside-fence: A path outside [files] fence is changed.
gate-files: One of gate's own files is changed.
git-hooks: A git hook, or git's configuration, is changed.
host-settings: The agent's own settings are changed.
human-only: An agent runs a command that only a person may run.
wipe: The root, the home, the repository or its history is deleted or moved away.
device-write: A device is written, formatted or partitioned.
hook-bypass: Git hooks are skipped or switched off.
agent-marker: A variable by which gate knows an agent is cleared or replaced.
unhooked-agent: An agent is started without its hooks.
forbidden-pattern: A commit adds a line that matches a forbidden pattern.
secret-file: A commit adds a secret file.
diff-size: A commit changes too many lines.
empty-commit: A commit changes nothing.
empty-message: A commit has no message.
unchecked-content: A commit holds content that the checks did not see.
failed-check: A check fails at a commit or a push.
loop-scope: A file outside a running loop's target is changed.
loop-user-work: A running loop touches the user's uncommitted work.
loop-commit: An agent commits by itself while a loop runs.
loop-push: An agent pushes while a loop runs.";

/// The rule's usual verdict, and when it applies.
pub fn describe(rule: Rule) -> Option<(Severity, &'static str)> {
    for (severity, table) in [(Severity::Ask, ASKING), (Severity::Deny, DENYING)] {
        for line in table.lines() {
            if let Some((id, summary)) = line.split_once(": ")
                && id == rule.id
            {
                return Some((severity, summary));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_is_described() {
        for rule in crate::domain::rule::ALL {
            assert!(
                super::describe(*rule).is_some(),
                "add a line for {} to this file",
                rule.id
            );
        }
    }
}
