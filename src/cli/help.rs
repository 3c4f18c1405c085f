//! `gate --help`, with the commands in groups. clap itself can only list them all under one heading.

use clap::Command;

use crate::sys::output;

/// In the order that `--help` lists them.
const GROUPS: &[(&str, &[&str])] = &[
    (
        "Every day",
        &["status", "undo", "diff", "report", "check", "approve"],
    ),
    (
        "Set up",
        &[
            "register",
            "unregister",
            "init",
            "init-config",
            "completions",
        ],
    ),
    ("Permit more", &["grant", "grants", "revoke"]),
    ("Get work back", &["snapshots", "restore"]),
    ("Work toward a goal", &["run", "loop", "scan"]),
    (
        "Fast feedback",
        &["preflight", "daemon", "livefeed", "tint"],
    ),
    (
        "Find out why",
        &["doctor", "explain", "rules", "log", "info", "selftest"],
    ),
    ("For hosts", &["hook", "mcp"]),
];

pub fn grouped(gate: Command) -> Command {
    let heading = *gate.get_styles().get_header();
    let literal = *gate.get_styles().get_literal();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        template.push_str(&output::styled(heading, format!("{title}:")));
        template.push('\n');
        for name in *names {
            if let Some(command) = gate.find_subcommand(name)
                && let Some(about) = command.get_about()
            {
                let name = output::styled(literal, format!("{name:12}"));
                template.push_str(&format!("  {name} {about}\n"));
            }
        }
        template.push('\n');
    }
    template.push_str(&output::styled(heading, "Options:"));
    template.push_str("\n{options}{after-help}");
    gate.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;

    #[test]
    fn every_command_is_in_one_group() {
        let gate = super::super::Cli::command();
        let mut visible = Vec::new();
        for command in gate.get_subcommands() {
            if !command.is_hide_set() {
                visible.push(command.get_name());
            }
        }
        let mut grouped: Vec<&str> = Vec::new();
        for (_, names) in GROUPS {
            grouped.extend_from_slice(names);
        }
        visible.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, visible);
    }
}
