//! The rules for what a shell command would do. The paths that it writes or reads go to the path policy instead, and
//! the agents that it starts to the launch policy.

pub mod removal;
pub mod team;

use std::fmt::Display;

use crate::analysis::shell::Effect;
use crate::domain::discard::Target;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::Severity::{Ask, Deny};
use crate::domain::verdict::{Exception, Finding};

/// The longest piece of a command that a message repeats.
const QUOTED: usize = 120;

/// Judges an effect that is wrong or risky whatever the state of the machine.
pub fn judge(effect: &Effect) -> Option<Finding> {
    Some(match effect {
        Effect::Device(device) => {
            let device = clipped(&device.to_string_lossy(), QUOTED);
            let reason =
                format!("This writes straight to the device {device}, destroying what is on it.");
            Finding::new(
                Deny,
                rule::DEVICE_WRITE,
                device,
                reason,
                "Write to an image file instead.",
            )
        }
        Effect::HookBypass(how) => {
            let reason = format!("This bypasses the repository's git hooks ({how}).");
            let way_forward = "Let the hooks run and fix what they report. If a hook is itself broken, tell the user.";
            Finding::new(Deny, rule::HOOK_BYPASS, how, reason, way_forward)
        }
        Effect::HumanOnly(command) => {
            let reason = format!(
                "`{command}` changes what agents are held to, so only a person may run it."
            );
            let way_forward = "Ask the user to run it in their own terminal. `gate status` shows what is in force.";
            Finding::new(Deny, rule::HUMAN_ONLY, command, reason, way_forward).with(Exception::None)
        }
        Effect::Disguise(what) => {
            let reason = format!(
                "This clears or replaces {what}, by which gate knows an agent and finds its rules."
            );
            Finding::new(
                Deny,
                rule::AGENT_MARKER,
                what,
                reason,
                "Run the command in the environment as it is.",
            )
        }
        Effect::UnhookedAgent(how) => {
            let reason = format!("This starts an agent without the hooks that guard it ({how}).");
            Finding::new(
                Deny,
                rule::UNHOOKED_AGENT,
                how,
                reason,
                "Start it with its usual settings.",
            )
        }
        Effect::RemoteRewrite(how) => {
            let how = clipped(how, QUOTED);
            let reason = format!(
                "`{how}` replaces or deletes history on the remote, where others may depend on it."
            );
            Finding::new(
                Ask,
                rule::FORCE_PUSH,
                how,
                reason,
                "Add commits on top, or push to a new branch.",
            )
        }
        Effect::Elevate(program) => {
            let reason = format!("`{program}` runs a command with another user's rights.");
            let way_forward = "Do it as the current user, or give the user the command to run.";
            Finding::new(Ask, rule::SUDO, program, reason, way_forward)
        }
        Effect::RunDownload => {
            let reason = "This runs code straight from the network, unread.";
            let way_forward = "Save it to a file and read it first, or use a package manager.";
            Finding::new(Ask, rule::RUN_DOWNLOAD, "download", reason, way_forward)
        }
        Effect::DiscardSomewhere => {
            let reason = "This discards work in a folder that is only known once the command runs.";
            Finding::new(
                Ask,
                rule::DISCARD_WORK,
                "git",
                reason,
                "Name the folder literally, as in `git -C path`.",
            )
        }
        Effect::CannotTell(cause) => {
            let reason = format!(
                "gate cannot tell what this command does: {}.",
                clipped(cause, 2 * QUOTED)
            );
            let way_forward = "Write it as one or more plain commands.";
            Finding::new(
                Ask,
                rule::UNREADABLE_COMMAND,
                "command",
                reason,
                way_forward,
            )
        }
        Effect::File(..)
        | Effect::Copy(..)
        | Effect::Discard(_)
        | Effect::Precaution(_)
        | Effect::Launch(_)
        | Effect::Sweep(_)
        | Effect::Commit
        | Effect::Push => return None,
    })
}

/// A loop of unknown length that starts agents on a model which may be heavy. No budget can count those beforehand.
pub fn uncounted_launches(program: &str) -> Finding {
    let reason = format!(
        "This starts `{program}` in a loop of unknown length, on a model that is not known to be light."
    );
    let way_forward = "Loop over a list that is written out, or name a light model with `--model`.";
    Finding::new(Ask, rule::UNCOUNTED_LAUNCHES, program, reason, way_forward)
}

/// A discard that would destroy `loss`.
pub fn discard(target: &Target, loss: impl Display) -> Finding {
    let (subject, way_forward) = match target {
        Target::Changes { .. } => (
            "changes",
            "Commit the work or set it aside with `git stash`, then try again.",
        ),
        Target::Clean { .. } => (
            "untracked files",
            "Set them aside with `git stash -u`, or `rm` the ones you made.",
        ),
        Target::Stashes(_) => (
            "stashes",
            "Leave the stash, or bring its work back with `git stash pop`.",
        ),
        Target::Branches(_) => (
            "branches",
            "Keep the branch, or merge it and use `git branch -d`.",
        ),
        Target::Worktrees(_) => (
            "worktrees",
            "Commit the work there, then remove the worktree without `--force`.",
        ),
        Target::Files(_) => (
            "folders",
            "Commit the work or set it aside with `git stash -u`, then try again.",
        ),
    };
    Finding::new(
        Ask,
        rule::DISCARD_WORK,
        subject,
        format!("This would discard {loss}."),
        way_forward,
    )
}

/// A discard that git could not measure, which must not pass for one that loses nothing.
pub fn unmeasured_discard(target: &Target, error: impl Display) -> Finding {
    discard(
        target,
        format_args!(
            "work that gate could not measure ({})",
            clipped(&error.to_string(), 2 * QUOTED)
        ),
    )
}
