//! The git commands that throw work away. These only name what is aimed at; whether any work is there is measured later.

use super::pathspecs::{self, is_path};
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::interpret::{Extent, Shell, known, selection};
use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::value::{is_known, shown};
use crate::domain::discard::{Head, Selection, Target};

const FORCE: &str = "-f --f[orce]";

fn is_head(revision: &str) -> bool {
    is_listed("HEAD @", revision)
}

/// Putting back the committed text undoes an edit. Any other revision makes one, in each file that differs there.
fn write_from_revision(shell: &mut Shell, paths: &[&str], source: Option<&str>, deletes: bool) {
    let source = source.unwrap_or("HEAD");
    if is_head(source) {
        return;
    }
    let mut names_many = paths.is_empty();
    for path in paths {
        if pathspecs::names_many(shell, path) {
            names_many = true;
        } else {
            shell.touch(Act::Write, path);
        }
    }
    if names_many {
        for file in pathspecs::changed(shell, source, paths, deletes) {
            shell.touch(Act::Write, &file);
        }
    }
}

fn whole_tree(shell: &mut Shell, call: &Call, head: Head) {
    let source = call.args.operands.first().copied();
    if head != Head::Switches && !is_head(source.unwrap_or("HEAD")) {
        shell.git_state().forget_commit();
    }
    let spares_edits = call.args.has("--keep") || shell.git_state().saved() >= Extent::Edits;
    shell.discard(&Target::Changes {
        paths: Selection::All,
        staged: true,
        source: known(source),
        head,
        spares_edits,
    });
}

pub fn reset(shell: &mut Shell, call: &Call) {
    if call.args.has("--ha[rd] --keep") {
        let branch = shell.git_state().branch.clone();
        whole_tree(shell, call, Head::Moves(branch));
    } else {
        shell.git_state().added = Extent::Nothing;
        shell.git_state().forget_commit();
    }
}

pub fn add(shell: &mut Shell, call: &Call) {
    let is_whole = match call.args.operands[..] {
        [] => call.args.has("-A -u --all --update"),
        ["."] => shell.exists(".git"),
        _ => false,
    };
    if is_whole {
        shell.git_state().added = if call.args.has("-u --update") {
            Extent::Edits
        } else {
            Extent::EditsAndUntracked
        };
    }
}

pub fn commit(shell: &mut Shell, call: &Call) {
    if !call.args.operands.is_empty() || call.args.has("-o -p --only --patch") {
        return;
    }
    let git = shell.git_state();
    git.committed = git.added;
    if call.args.has("-a --all") {
        git.committed = git.added.max(Extent::Edits);
    }
}

pub fn checkout(shell: &mut Shell, call: &Call) {
    let operands = call.args.operands.as_slice();
    let (revisions, paths) = operands.split_at(count_revisions(shell, call));
    let source = revisions.first().copied();
    if call.args.has("--ours --theirs -m --merge") && !call.args.has(FORCE) {
        // These pick a side of a conflict, and git keeps both sides.
        return;
    }
    if !paths.is_empty() || call.args.has("--pathspec-from-file") {
        write_from_revision(shell, paths, source, call.args.has("--no-overlay"));
        shell.discard_edits(paths, source.is_some(), source);
    } else {
        switch(shell, call);
    }
}

/// How many of the operands of `git checkout` come before its paths.
fn count_revisions(shell: &mut Shell, call: &Call) -> usize {
    if let Some(separator) = call.args.separator {
        return separator;
    }
    match call.args.operands.first() {
        None => 0,
        Some(_) if call.args.has("-b -B --orphan") => call.args.operands.len(),
        Some(first) if call.args.has("--ours --theirs") || is_path(shell, first) => 0,
        Some(_) => 1,
    }
}

pub fn switch(shell: &mut Shell, call: &Call) {
    if call.args.has(FORCE) || call.args.has("--discard-changes") {
        whole_tree(shell, call, Head::Switches);
    }
    let created = call.args.value("-b -B -c -C --create --force-create");
    shell.git_state().has_switched = true;
    shell.git_state().branch = known(created.or(call.args.operands.first().copied()));
    if let Some(branch) = call.args.value("-B -C --force-create")
        && is_known(branch)
    {
        shell.discard(&Target::Branches(selection(&[branch])));
    }
}

pub fn restore(shell: &mut Shell, call: &Call) {
    // Without a path, git only complains.
    if call.args.operands.is_empty() && !call.args.has("-p --patch --pathspec-from-file") {
        return;
    }
    let staged = call.args.has("-S --st[aged]");
    if staged {
        shell.git_state().added = Extent::Nothing;
    }
    if (!staged || call.args.has("-W --w[orktree]")) && !call.args.has("--ours --theirs") {
        let source = call.args.value("-s --source");
        write_from_revision(
            shell,
            &call.args.operands,
            source,
            !call.args.has("--overlay"),
        );
        shell.discard_edits(&call.args.operands, staged, source);
    }
}

pub fn plumbing(shell: &mut Shell, call: &Call) {
    match call.name {
        "read-tree" if call.args.has("--reset") && call.args.has("-u") => {
            let source = call.args.operands.first().copied();
            write_from_revision(shell, &[], source, true);
            shell.discard_edits(&[], true, source);
        }
        "filter-repo" if call.args.has(FORCE) => shell.discard_edits(&[], true, None),
        "checkout-index" if call.args.has(FORCE) && !call.args.has("--prefix") => {
            shell.discard_edits(&call.args.operands, false, None)
        }
        _ => {}
    }
}

/// `git rm` takes only tracked files, so a folder counts for those alone.
pub fn remove(shell: &mut Shell, call: &Call) {
    let operands = &call.args.operands;
    let mut names_many = false;
    for operand in operands {
        if pathspecs::names_many(shell, operand) {
            names_many = true;
        } else {
            shell.touch(Act::WriteTree, operand);
        }
    }
    if names_many {
        let files = pathspecs::tracked(shell, operands);
        shell.touch(Act::WriteTree, &files);
    }
    if call.args.has(FORCE) {
        shell.discard_edits(operands, true, None);
    }
}

/// `-f` is not required: `clean.requireForce` can be off.
pub fn clean(shell: &mut Shell, call: &Call) {
    let mut flags = Vec::new();
    for flag in ["-d", "-x", "-X"] {
        if call.args.has(flag) {
            flags.push(flag.into());
        }
    }
    clean_with(shell, call, flags, "-e --exclude");
}

pub fn clean_with(shell: &mut Shell, call: &Call, mut args: Vec<String>, exclude_options: &str) {
    let is_safe = shell.git_state().saved() == Extent::EditsAndUntracked
        && args.iter().all(|flag| flag == "-d");
    for pattern in call.args.values(exclude_options) {
        args.push(format!("--exclude={}", shown(pattern)));
    }
    if let Selection::Only(paths) = selection(&call.args.operands) {
        args.push("--".into());
        args.extend(paths);
    }
    if !is_safe {
        shell.discard(&Target::Clean { args });
    }
}

pub fn stash(shell: &mut Shell, call: &Call) {
    let entries = match (call.args.operand(0), call.args.operand(1)) {
        ("drop", "") => selection(&["stash@{0}"]),
        ("drop", number) if number.parse::<u32>().is_ok() => {
            selection(&[&format!("stash@{{{number}}}")])
        }
        ("drop", entry) => selection(&[entry]),
        ("clear", _) => Selection::All,
        (verb, _) => return note_stash(shell, call, verb),
    };
    // What this very command has stashed is still in the working tree when the loss is measured.
    let stashed = std::mem::take(&mut shell.git_state().stashed);
    if stashed != Extent::Nothing {
        shell.discard_edits(&[], true, None);
        if stashed == Extent::EditsAndUntracked {
            shell.discard(&Target::Clean {
                args: vec!["-d".into()],
            });
        }
        if call.args.operands == ["drop"] {
            return;
        }
    }
    shell.discard(&Target::Stashes(entries));
}

fn note_stash(shell: &mut Shell, call: &Call, verb: &str) {
    let has_paths = call.args.separator.is_some() || verb == "push" && call.args.operands.len() > 1;
    let is_partial = call
        .args
        .has("-k -p -S --keep-index --patch --staged --pathspec-from-file");
    shell.git_state().stashed = match verb {
        "list" | "show" | "create" | "store" => return,
        "pop" | "apply" | "branch" => Extent::Nothing,
        _ if has_paths || is_partial => Extent::Part,
        _ if call.args.has("-u -a --include-untracked --all") => Extent::EditsAndUntracked,
        _ => Extent::Edits,
    };
}

/// The stash is a reflog.
pub fn reflog(shell: &mut Shell, call: &Call) {
    let names_stash = call
        .args
        .operands
        .iter()
        .any(|name| name.trim_start_matches("refs/").starts_with("stash"));
    let expires_all = call
        .args
        .values("--expire --expire-unreachable")
        .any(|time| is_listed("now all", time));
    if names_stash || expires_all && call.args.has("--all") {
        shell.discard(&Target::Stashes(Selection::All));
    }
}

pub fn branch(shell: &mut Shell, call: &Call) {
    let operands = call.args.operands.as_slice();
    let is_forced = call.args.has("-f --forc[e]");
    let lost = if call.args.has("-r --remotes") || operands.is_empty() {
        return;
    } else if call.args.has("-D") || is_forced && call.args.has("-d --d[elete]") {
        operands
    } else if call.args.has("-M -C") || is_forced && call.args.has("-m -c --move --copy") {
        &operands[operands.len() - 1..]
    } else if is_forced {
        &operands[..1]
    } else {
        return;
    };
    shell.discard(&Target::Branches(selection(lost)));
}

pub fn update_ref(shell: &mut Shell, call: &Call) {
    match call.args.operand(0) {
        name if name.starts_with("refs/gate/") => {
            shell.record(Effect::HumanOnly("git update-ref refs/gate/".into()))
        }
        "refs/stash" => shell.discard(&Target::Stashes(Selection::All)),
        name => {
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                shell.discard(&Target::Branches(selection(&[branch])));
            }
        }
    }
}

pub fn remove_worktree(shell: &mut Shell, call: &Call) {
    if call.args.has(FORCE) {
        shell.discard(&Target::Worktrees(selection(&call.args.operands)));
    }
}
