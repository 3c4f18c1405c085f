//! A shell command, before it runs: each of its effects goes to the policy that knows about it.

mod files;

use std::path::Path;

use self::files::{Files, Outcome};
use super::world::Machine;
use super::{Context, launch, loops, refusal};
use crate::analysis::shell::{self, Analysis, Effect, Times};
use crate::domain::discard::Discard;
use crate::domain::verdict::{Finding, Severity, Verdict};
use crate::rules::commands::{self, team};
use crate::rules::launch::Launch;
use crate::store::journal::Kind;
use crate::undo::{self, Loss};

/// Each costs a few git processes. Any more are asked about unmeasured.
const MAX_MEASURED_DISCARDS: usize = 32;
/// Far past any budget that is not unlimited.
const MAX_COUNTED_LAUNCHES: usize = 1000;

/// What `command` would do on this machine if it ran in `folder`.
pub fn analyse(command: &str, folder: &Path) -> Analysis {
    shell::analyse(command, folder, &Machine)
}

pub fn judge(cx: &Context<'_>, command: &str) -> Verdict {
    let Analysis {
        commands, effects, ..
    } = analyse(command, &cx.event.cwd);
    let mut findings = judge_by_team(cx, &commands);
    let mut files = Files::new(cx);
    let (mut discards, mut precautions, mut launches) = (Vec::new(), Vec::new(), Vec::new());
    for effect in &effects {
        match effect {
            Effect::File(act, place) => files.judge(*act, place),
            Effect::Copy(source, landing) => files.judge_copy(source, landing),
            Effect::Discard(discard) => discards.push(discard.clone()),
            Effect::Precaution(discard) => precautions.push(discard.clone()),
            Effect::Launch(nested) => findings.extend(add_launches(cx, nested, &mut launches)),
            effect => findings.extend(commands::judge(effect)),
        }
    }
    let Outcome {
        findings: about_files,
        deleted,
        secrets,
    } = files.finish();
    findings.extend(about_files);
    findings.extend(loops::judge_effects(cx, &commands, &effects));
    discards.extend(deleted);
    let mut losses = measure(&discards, &mut findings);

    let verdict = refusal::settle(cx, Kind::Command, findings);
    if matches!(verdict, Verdict::Deny(_)) {
        return verdict;
    }
    if !launches.is_empty()
        && let refused @ (Verdict::Deny(_) | Verdict::Ask(_)) = launch::judge(cx, &launches)
    {
        return refused;
    }
    // These raise no question and are saved in silence: git has no copy of a secret, and a stash can fail.
    let is_announced = !losses.is_empty();
    precautions.extend(secrets);
    losses.extend(measure(&precautions, &mut Vec::new()));
    match (verdict, save(cx, &losses, command).filter(|_| is_announced)) {
        (Verdict::Ask(question), Some(saved)) => Verdict::Ask(format!("{question}\n{saved}")),
        (verdict, saved) => {
            saved
                .into_iter()
                .filter(|_| cx.is_first_to("save"))
                .for_each(|saved| cx.tell_user(format!("gate: {saved}")));
            verdict
        }
    }
}

fn judge_by_team(cx: &Context<'_>, commands: &[Vec<String>]) -> Vec<Finding> {
    let rules = cx
        .config()
        .layers()
        .flat_map(|settings| &settings.commands.rules);
    rules
        .filter_map(|rule| {
            team::judge(
                &rule.words,
                rule.action.unwrap_or(Severity::Ask),
                rule.reason.as_deref(),
                commands,
            )
        })
        .collect()
}

/// Adds a launch for each time that `nested` starts, or objects if that number matters and is not known.
fn add_launches(
    cx: &Context<'_>,
    nested: &shell::Launch,
    launches: &mut Vec<Launch>,
) -> Option<Finding> {
    let named = if let shell::Model::Named(name) = &nested.model {
        Some(name.as_str())
    } else {
        None
    };
    let launch = launch::of_cli(cx, &nested.program, named);
    let is_light = launch
        .model
        .as_ref()
        .is_some_and(|model| cx.launch_policy().light.matches(&model.name));
    let (times, finding) = match nested.times {
        Times::Exactly(times) => (times as usize, None),
        Times::Unknown => (
            1,
            (!is_light && !launch.allowlisted)
                .then(|| commands::uncounted_launches(&nested.program)),
        ),
    };
    launches.extend(std::iter::repeat_n(
        launch,
        times.min(MAX_COUNTED_LAUNCHES - launches.len()),
    ));
    finding
}

fn measure(discards: &[Discard], findings: &mut Vec<Finding>) -> Vec<Loss> {
    let (mut measured, mut losses) = (Vec::new(), Vec::new());
    for discard in discards {
        if measured.contains(&discard) {
            continue;
        }
        if measured.len() == MAX_MEASURED_DISCARDS {
            findings.push(commands::unmeasured_discard(
                &discard.target,
                "the command has too many discards",
            ));
            break;
        }
        measured.push(discard);
        match undo::at_risk(discard) {
            Ok(None) => {}
            Ok(Some(loss)) => {
                findings.push(commands::discard(&discard.target, &loss));
                losses.push(loss);
            }
            Err(error) => findings.push(commands::unmeasured_discard(
                &discard.target,
                error.root_cause(),
            )),
        }
    }
    losses
}

/// Saves what is about to be lost, and says so. No hook runs after the host's prompt, so a question saves too.
fn save(cx: &Context<'_>, losses: &[Loss], command: &str) -> Option<String> {
    if losses.is_empty() || cx.dry_run {
        return None;
    }
    let saved = undo::save(losses, command).map(|saved| saved.to_string());
    Some(saved.unwrap_or_else(|error| format!("No snapshot could be saved: {error:#}.")))
        .filter(|words| !words.is_empty())
}
