//! Records what a command stages, commits and pushes.

use crate::analysis::shell::arguments::{Arguments, Grammar};
use crate::analysis::shell::git_step::{Pushed, Staging, StepKind};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::value::{is_known, shown};
use crate::domain::discard::Selection;

/// For any subcommand. Most of them stage nothing.
pub fn note_staging(shell: &mut Shell, subcommand: &str, words: &[String]) {
    let args = Grammar::valued("-s --source --pathspec-from-file").parse(words);
    let mut operands = args.operands.as_slice();
    let staging = match subcommand {
        _ if args.has("-h --help -n --dry-run") => return,
        "add" | "stage" if args.has("-u --update") => Staging::AddTracked,
        "add" | "stage" if args.has("-f --force") => Staging::AddIgnored,
        "add" | "stage" => Staging::Add,
        "rm" if args.has("--cached") => Staging::Forget,
        "rm" => Staging::Remove,
        "mv" => Staging::Move,
        "restore" if args.has("-S --st[aged]") => Staging::Unstage,
        "reset" if !args.has("--soft") => {
            if operands.first() == Some(&"HEAD") {
                operands = &operands[1..];
            }
            Staging::Unstage
        }
        _ => return,
    };
    let paths = selected(shell, &args, operands);
    // Not knowing what is taken out must not hide what stays in.
    let takes_out = matches!(
        staging,
        Staging::Unstage | Staging::Forget | Staging::Remove
    );
    let names_paths = !operands.is_empty() || args.has("--pathspec-from-file");
    if takes_out && names_paths && paths == Selection::All {
        return;
    }
    shell.record_git_step(StepKind::Stage(staging, paths));
}

pub fn note_commit(shell: &mut Shell, call: &Call) {
    let args = &call.args;
    let mut only = None;
    if args.has("-a --all") {
        shell.record_git_step(StepKind::Stage(Staging::AddTracked, Selection::All));
    } else if !args.operands.is_empty() || args.has("--pathspec-from-file") {
        let paths = selected(shell, args, &args.operands);
        if args.has("-i --include") || paths == Selection::All {
            shell.record_git_step(StepKind::Stage(Staging::AddTracked, paths));
        } else {
            only = Some(paths);
        }
    }
    let amends = args.has("--am[end]");
    shell.record_git_step(StepKind::Commit { only, amends });
}

pub fn note_push(shell: &mut Shell, call: &Call) {
    if call.args.has("-d --de[lete]") {
        return;
    }
    let refspecs = call.args.operands_from(1);
    let mut revisions = Vec::new();
    for refspec in refspecs {
        let (source, _) = refspec.split_once(':').unwrap_or((refspec, ""));
        // An unknown one is nearly always `$(git branch --show-current)`.
        if is_known(source) {
            revisions.push(shown(source.trim_start_matches('+')));
        } else {
            revisions.push("HEAD".to_owned());
        }
    }
    if refspecs.is_empty() {
        revisions.push("HEAD".to_owned());
    }
    // `:branch` only deletes.
    revisions.retain(|revision| !revision.is_empty());
    let has_pattern = revisions.iter().any(|revision| revision.contains('*'));
    if has_pattern || refspecs == [":"] || call.args.has("--all --branches --mi[rror]") {
        shell.record_git_step(StepKind::Push(Pushed::AllBranches));
    } else if !revisions.is_empty() {
        shell.record_git_step(StepKind::Push(Pushed::Revisions(revisions)));
    }
}

/// The pathspecs as git will get them. The shell's `*` passes over dot-files, and git's would not.
fn selected(shell: &mut Shell, args: &Arguments, operands: &[&str]) -> Selection {
    if operands.is_empty() || args.has("--pathspec-from-file") {
        return Selection::All;
    }
    let mut pathspecs = Vec::new();
    for operand in operands {
        if !is_known(operand) {
            return Selection::All;
        }
        for path in shell.matches_or_itself(operand) {
            pathspecs.push(shown(&path));
        }
    }
    Selection::Only(pathspecs)
}
