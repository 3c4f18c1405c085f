//! A shell command or an MCP call, before it runs: each of its effects goes to the rules that know about it.

use std::path::PathBuf;

use super::{discards, effects, machine, paths, pushes};
use crate::analysis::shell::{self, Act, Effect, Invocation, Place, Times};
use crate::domain::discard::{Discard, Target};
use crate::domain::journal::Kind;
use crate::domain::rule;
use crate::domain::tool_call::{FileUse, McpCall};
use crate::domain::verdict::Finding;
use crate::rules::commit::unhooked;
use crate::rules::decision::Action;
use crate::rules::judge::Judge;
use crate::rules::launch::{Launch, single};
use crate::rules::{checkpoints, env_file, loop_scope, packs};

/// Far past any budget that is not unlimited.
const MAX_COUNTED_LAUNCHES: usize = 1000;

pub fn judge_shell(judge: &mut Judge<'_>, command: &str) {
    let analysis = judge.facts.analyse(command);
    judge_effects(judge, Kind::Command, &analysis.commands, &analysis.effects);
}

/// An MCP tool is judged as the shell command that would do the same.
pub fn judge_mcp(judge: &mut Judge<'_>, call: &McpCall) {
    let mut kind = Kind::Read;
    let mut commands = Vec::new();
    let mut effects = Vec::new();
    for (file_use, path) in &call.files {
        if *file_use != FileUse::Read {
            kind = Kind::Edit;
        }
        let act = match file_use {
            FileUse::Read => Act::Read,
            FileUse::Write => Act::Write,
            FileUse::Move => Act::Move,
            FileUse::Delete => Act::Delete {
                recursive: judge.facts.is_dir(path),
            },
        };
        effects.push(Effect::File(act, Place::Path(path.clone())));
    }
    if let Some(command) = &call.command {
        let analysis = judge.facts.analyse(command);
        kind = Kind::Command;
        commands.clone_from(&analysis.commands);
        effects.extend_from_slice(&analysis.effects);
        if !call.is_shell {
            effects.retain(|effect| !matches!(effect, Effect::CannotTell(_)));
        }
    }
    if !commands.is_empty() || !effects.is_empty() {
        judge_effects(judge, kind, &commands, &effects);
    }
}

fn judge_effects(judge: &mut Judge<'_>, kind: Kind, commands: &[Invocation], effects: &[Effect]) {
    let mut findings = Vec::new();
    for spec in judge.policy.team_rules() {
        findings.extend(spec.judge(|| spec.own_rule(), commands));
    }
    findings.extend(packs::judge(commands));
    let mut discards = Vec::new();
    let mut launches = Vec::new();
    for effect in effects {
        match effect {
            Effect::Discard(discard) => discards.push(discard.clone()),
            Effect::Launch(nested) => findings.extend(add_launches(judge, nested, &mut launches)),
            Effect::LeasedPush { dir, branch } => {
                findings.extend(pushes::judge_leased(judge.facts, dir, branch.as_deref()))
            }
            _ => findings.extend(effects::judge(effect)),
        }
        findings.extend(machine::judge(judge, effect));
        findings.extend(env_file::judge_effect(judge, effect, commands));
    }
    let files = paths::judge(judge, effects);
    findings.extend(files.findings);
    findings.extend(loop_scope::judge_effects(judge, commands, effects));
    discards.extend(deletion(judge, files.deleted));
    let measured = discards::measure(judge.facts, &discards);
    // A wipe says it all, and its folder may be far too large to search.
    let is_wipe = findings.iter().any(|finding| finding.rule == rule::WIPE);
    if measured.findings.is_empty() && !is_wipe {
        findings.extend(checkpoints::judge_unsavable(judge, effects));
    }
    let is_announced = !measured.findings.is_empty();
    findings.extend(measured.findings);
    findings.extend(unhooked::judge(judge));

    judge.object(kind, findings);
    if !judge.is_refused() && !launches.is_empty() {
        single::judge_launches(judge, &launches, judge.facts.call());
    }
    if measured.loses_work {
        // No hook runs after the host's prompt, so a question saves too.
        judge.act_if_allowed(Action::SaveWork { is_announced });
    }
    if !is_announced && !measured.of_earlier_turns.is_empty() {
        let line = format!(
            "gate: the agent discards its own earlier {}; `gate undo` brings it back.",
            measured.of_earlier_turns.join("; ")
        );
        judge.act_if_allowed(Action::OncePerCall {
            key: "own work".to_owned(),
            actions: vec![Action::TellUser(line)],
        });
    }
}

fn deletion(judge: &Judge<'_>, files: Vec<PathBuf>) -> Option<Discard> {
    if files.is_empty() {
        return None;
    }
    Some(Discard {
        dir: judge.event.cwd.clone(),
        target: Target::Files(files),
    })
}

/// Adds a launch for each time that `nested` starts, and objects if that number matters and is not known.
fn add_launches(
    judge: &Judge<'_>,
    nested: &shell::Launch,
    launches: &mut Vec<Launch>,
) -> Option<Finding> {
    let named = match &nested.model {
        shell::Model::Named(name) => Some(name.as_str()),
        shell::Model::Default | shell::Model::Unknown => None,
    };
    let launch = single::of_cli(judge, &nested.program, named);
    let is_light = match &launch.model {
        Some(model) => judge.policy.launches().is_light(&model.name),
        None => false,
    };
    let may_repeat_freely = is_light || launch.allowlisted;
    let times = match nested.times {
        Times::Exactly(times) => times as usize,
        Times::Unknown => 1,
    };
    let room = MAX_COUNTED_LAUNCHES - launches.len();
    launches.extend(std::iter::repeat_n(launch, times.min(room)));
    if nested.times == Times::Unknown && !may_repeat_freely {
        return Some(effects::uncounted_launches(&nested.program));
    }
    None
}
