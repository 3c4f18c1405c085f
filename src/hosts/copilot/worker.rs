//! GitHub Copilot CLI as a worker of `gate run`.

use crate::hosts::worker::{Permissions, Worker};

pub const WORKER: Worker = Worker {
    command: &["copilot", "-p", "{prompt}", "--silent", "--no-ask-user"],
    worker_args: &["--allow-tool", "write", "--allow-tool", "shell(gate:*)"],
    verifier_args: &["--deny-tool", "write", "--deny-tool", "shell"],
    allow_commands: Some(permissions),
    ..Worker::PLAIN
};

fn permissions(commands: &[&str]) -> Permissions {
    let mut permissions = Permissions::default();
    for command in commands {
        permissions.args.push("--allow-tool".to_owned());
        permissions.args.push(format!("shell({command}:*)"));
    }
    permissions
}
