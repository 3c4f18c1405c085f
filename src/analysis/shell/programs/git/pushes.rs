//! `git push`, and what it replaces on the remote.

use super::{hooks, steps};
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::value::{CURRENT_BRANCH, is_known, shown};

const LEASE: &str = "--force-w[ith-lease]";

pub fn push(shell: &mut Shell, call: &Call) {
    hooks::check(shell, call);
    steps::note_push(shell, call);
    shell.record(Effect::Push);
    let mut spelling = call
        .args
        .spelling("-f --force --mi[rror] -d --de[lete] --pru[ne]");
    for operand in &call.args.operands {
        if spelling.is_none() && operand.starts_with(['+', ':']) && operand.len() > 1 {
            spelling = Some(operand);
        }
    }
    if spelling.is_none() && call.args.has(LEASE) {
        match leased_branches(shell, call) {
            Some(branches) => {
                for branch in branches {
                    let dir = shown(&shell.scope.folder).into();
                    shell.record(Effect::LeasedPush { dir, branch });
                }
            }
            None => spelling = call.args.spelling(LEASE),
        }
    }
    if let Some(spelling) = spelling {
        shell.record(Effect::RemoteRewrite(format!(
            "git push {}",
            shown(spelling)
        )));
    }
}

/// The remote's branches that the push names, where `None` is the current one. There is no list if gate cannot tell.
fn leased_branches(shell: &mut Shell, call: &Call) -> Option<Vec<Option<String>>> {
    if call.args.has("--al[l] --br[anches] --ta[gs]") || !is_known(&shell.scope.folder) {
        return None;
    }
    let mut refspecs = call.args.operands_from(1);
    if refspecs.is_empty() {
        refspecs = &["HEAD"];
    }
    let mut branches = Vec::new();
    for refspec in refspecs {
        let refspec = refspec.replace(CURRENT_BRANCH, "HEAD");
        let name = refspec.rsplit(':').next().unwrap_or(&refspec);
        let name = name
            .trim_start_matches("refs/")
            .trim_start_matches("heads/");
        if !is_known(name)
            || shown(name).contains('*')
            || name.is_empty()
            || name.starts_with("tags/")
            || name == "tag"
        {
            return None;
        }
        if name != "HEAD" && name != "@" {
            branches.push(Some(name.to_owned()));
            continue;
        }
        let git = shell.git_state();
        if git.has_switched && matches!(git.branch.as_deref(), None | Some("-")) {
            return None;
        }
        branches.push(git.branch.clone());
    }
    Some(branches)
}
