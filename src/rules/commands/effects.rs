//! The effects of a command that are wrong or risky whatever the state of the machine.

use crate::analysis::shell::Effect;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::Severity::{Ask, Deny};
use crate::domain::verdict::{Exception, Finding};

/// The longest piece of a command that a message repeats.
const MAX_QUOTED: usize = 120;

pub fn judge(effect: &Effect) -> Option<Finding> {
    let finding = match effect {
        Effect::Device(device) => {
            let device = clipped(&device.to_string_lossy(), MAX_QUOTED);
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
        Effect::MarkerTampered(what) => {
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
            let how = clipped(how, MAX_QUOTED);
            let reason = format!(
                "This replaces or deletes history on the remote, where others may depend on it (`{how}`)."
            );
            Finding::new(
                Ask,
                rule::FORCE_PUSH,
                how,
                reason,
                "Add commits on top, or push to a new branch.",
            )
        }
        Effect::ShowSecret(name) => {
            let name = clipped(name, MAX_QUOTED);
            let reason =
                format!("This would print a secret, such as {name}, into the conversation.");
            let way_forward = "Use it without showing it. `env | cut -d= -f1` lists the names, and \
                `test -n \"$TOKEN\"` tells whether one is set.";
            Finding::new(Ask, rule::SECRET_VARIABLE, name, reason, way_forward)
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
                clipped(cause, 2 * MAX_QUOTED)
            );
            let way_forward =
                "Write it as one or more plain commands, on fewer files if there are many.";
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
        | Effect::Overwrite(_)
        | Effect::DeleteFromCode(_)
        | Effect::LeasedPush { .. }
        | Effect::Discard(_)
        | Effect::Launch(_)
        | Effect::Sweep(_)
        | Effect::Commit
        | Effect::Push => return None,
    };
    Some(finding)
}

/// A loop of unknown length that starts agents on a model which may be heavy. No budget can count those beforehand.
pub fn uncounted_launches(program: &str) -> Finding {
    let reason = format!(
        "This starts `{program}` in a loop of unknown length, on a model that is not known to be light."
    );
    let way_forward = "Loop over a list that is written out, or name a light model with `--model`.";
    Finding::new(Ask, rule::UNCOUNTED_LAUNCHES, program, reason, way_forward)
}
