//! The git commands that throw work away. These only name what is aimed at; whether any work is there is measured later.

use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::value::{NAME, is_known, is_open, is_wildcard, search_index, shown};
use crate::analysis::shell::world::Kind;
use crate::domain::discard::{Discard, Head, Selection, Target};

const FORCE: &str = "-f --f[orce]";

/// A loss is measured before the command runs, so what its earlier steps change has to be carried along.
#[derive(Default)]
pub struct Steps {
    folder: String,
    /// The branch that was checked out.
    branch: Option<String>,
    stashed: Extent,
    added: Extent,
    committed: Extent,
}

impl Steps {
    /// Hooks often refuse a commit, so one counts only for the commands that `&&` ties to it.
    pub fn doubt_commit(&mut self) {
        self.committed = Extent::Nothing;
    }

    /// The work that a stash or a commit has put out of harm's way.
    fn secured(&self) -> Extent {
        self.stashed.max(self.committed)
    }
}

#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    #[default]
    Nothing,
    Part,
    Edits,
    EditsAndUntracked,
}

fn steps<'s>(shell: &'s mut Shell) -> &'s mut Steps {
    if shell.git.folder != shell.scope.folder {
        shell.git = Steps {
            folder: shell.scope.folder.clone(),
            ..Steps::default()
        };
    }
    &mut shell.git
}

fn discard(shell: &mut Shell, target: Target) {
    if let Target::Changes {
        paths,
        staged,
        source,
        head,
        spares_edits: true,
    } = target.clone()
    {
        aim(
            shell,
            Effect::Precaution,
            &Target::Changes {
                paths,
                staged,
                source,
                head,
                spares_edits: false,
            },
        );
    }
    aim(shell, Effect::Discard, &target);
}

fn aim(shell: &mut Shell, effect: fn(Discard) -> Effect, target: &Target) {
    let folder = shell.scope.folder.clone();
    if !is_known(&folder) {
        // A folder that `mktemp` has just made holds no work.
        if folder.contains(is_open) {
            shell.record(Effect::DiscardSomewhere);
        }
        return;
    }
    for folder in if folder.contains(is_wildcard) {
        shell.glob(&folder)
    } else {
        vec![folder]
    } {
        shell.record(effect(Discard {
            dir: folder.into(),
            target: target.clone(),
        }));
    }
}

fn selection(operands: &[&str]) -> Selection {
    if operands.is_empty() || !operands.iter().all(|operand| is_known(operand)) {
        return Selection::All;
    }
    Selection::Only(operands.iter().map(|operand| shown(operand)).collect())
}

fn changes(shell: &mut Shell, paths: &[&str], staged: bool, source: Option<&str>) {
    // Putting back the committed text undoes an edit. Any other revision makes one.
    if source.is_some_and(|source| !is_listed("HEAD @", source)) {
        for path in paths {
            let is_folder = shell.kind(path) == Some(Kind::Folder);
            shell.touch(
                Act::Write,
                &if is_folder {
                    format!("{path}/{NAME}")
                } else {
                    (*path).into()
                },
            );
        }
    }
    let (source, spares_edits) = (known(source), steps(shell).secured() >= Extent::Edits);
    discard(
        shell,
        Target::Changes {
            paths: selection(paths),
            staged,
            source,
            head: Head::Stays,
            spares_edits,
        },
    );
}

fn whole_tree(shell: &mut Shell, call: &Call, head: Head) {
    let source = known(call.args.operands.first().copied());
    if head != Head::Switches && !is_listed("HEAD @", call.args.operands.first().unwrap_or(&"HEAD"))
    {
        steps(shell).doubt_commit();
    }
    let spares_edits = call.args.has("--keep") || steps(shell).secured() >= Extent::Edits;
    discard(
        shell,
        Target::Changes {
            paths: Selection::All,
            staged: true,
            source,
            head,
            spares_edits,
        },
    );
}

fn known(word: Option<&str>) -> Option<String> {
    word.filter(|word| is_known(word)).map(shown)
}

/// Writing a file's committed text over it, or applying its edits in reverse, is `git restore` by another name.
pub fn revert(shell: &mut Shell, paths: &[&str]) {
    changes(shell, paths, false, None);
}

pub fn reset(shell: &mut Shell, call: &Call) {
    if call.args.has("--ha[rd] --keep") {
        let branch = steps(shell).branch.clone();
        whole_tree(shell, call, Head::Moves(branch));
    } else {
        steps(shell).added = Extent::Nothing;
        steps(shell).doubt_commit();
    }
}

pub fn add(shell: &mut Shell, call: &Call) {
    let is_whole = match call.args.operands[..] {
        [] => call.args.has("-A -u --all --update"),
        ["."] => shell.kind(".git").is_some(),
        _ => false,
    };
    if is_whole {
        steps(shell).added = if call.args.has("-u --update") {
            Extent::Edits
        } else {
            Extent::EditsAndUntracked
        };
    }
}

pub fn commit(shell: &mut Shell, call: &Call) {
    if call.args.operands.is_empty() && !call.args.has("-o -p --only --patch") {
        let steps = steps(shell);
        steps.committed = steps.added.max(if call.args.has("-a --all") {
            Extent::Edits
        } else {
            Extent::Nothing
        });
    }
}

pub fn checkout(shell: &mut Shell, call: &Call) {
    let operands = call.args.operands.as_slice();
    let revisions = call.args.separator.unwrap_or_else(|| match operands {
        _ if call.args.has("-b -B --orphan") => operands.len(),
        [first, ..] if is_path(shell, first) || call.args.has("--ours --theirs") => 0,
        _ => operands.len().min(1),
    });
    let (source, paths) = (
        operands[..revisions].first().copied(),
        &operands[revisions..],
    );
    if call.args.has("--ours --theirs -m --merge") && !call.args.has(FORCE) {
        // These pick a side of a conflict, and git keeps both sides.
        return;
    }
    if !paths.is_empty() || call.args.has("--pathspec-from-file") {
        changes(shell, paths, source.is_some(), source);
    } else {
        switch(shell, call);
    }
}

/// Without `--`, git takes a word for a path if it is no revision. A file by that name is the best sign there is.
pub fn is_path(shell: &mut Shell, word: &str) -> bool {
    let is_selection = word.contains(|c| c == '*' || is_wildcard(c) || search_index(c).is_some());
    word.starts_with([':', '.']) || is_selection || shell.kind(word).is_some()
}

pub fn switch(shell: &mut Shell, call: &Call) {
    if call.args.has(FORCE) || call.args.has("--discard-changes") {
        whole_tree(shell, call, Head::Switches);
    }
    let created = call.args.value("-b -B -c -C --create --force-create");
    steps(shell).branch = known(created.or(call.args.operands.first().copied()));
    if let Some(branch) = call
        .args
        .value("-B -C --force-create")
        .filter(|branch| is_known(branch))
    {
        discard(shell, Target::Branches(selection(&[branch])));
    }
}

pub fn restore(shell: &mut Shell, call: &Call) {
    let staged = call.args.has("-S --st[aged]");
    if staged {
        steps(shell).added = Extent::Nothing;
    }
    if (!staged || call.args.has("-W --w[orktree]")) && !call.args.has("--ours --theirs") {
        changes(
            shell,
            &call.args.operands,
            staged,
            call.args.value("-s --source"),
        );
    }
}

pub fn plumbing(shell: &mut Shell, call: &Call) {
    match call.name {
        "read-tree" if call.args.has("--reset") && call.args.has("-u") => {
            changes(shell, &[], true, call.args.operands.first().copied());
        }
        "filter-repo" if call.args.has(FORCE) => changes(shell, &[], true, None),
        "checkout-index" if call.args.has(FORCE) && !call.args.has("--prefix") => {
            changes(shell, &call.args.operands, false, None)
        }
        _ => {}
    }
}

pub fn remove(shell: &mut Shell, call: &Call) {
    for pathspec in call
        .args
        .operands
        .iter()
        .filter(|pathspec| pathspec.contains(['*', '?']))
    {
        let paths = super::listings::matching(shell, pathspec);
        shell.touch(Act::Write, &paths);
    }
    if call.args.has(FORCE) {
        changes(shell, &call.args.operands, true, None);
    }
}

/// `-f` is not required: `clean.requireForce` can be off.
pub fn clean(shell: &mut Shell, call: &Call) {
    let flags = ["-d", "-x", "-X"]
        .into_iter()
        .filter(|flag| call.args.has(flag))
        .map(String::from)
        .collect();
    clean_with(shell, call, flags, "-e --exclude");
}

pub fn clean_with(shell: &mut Shell, call: &Call, mut args: Vec<String>, exclude_options: &str) {
    let is_safe = steps(shell).secured() == Extent::EditsAndUntracked
        && !args.iter().any(|flag| flag != "-d");
    args.extend(
        call.args
            .values(exclude_options)
            .map(|pattern| format!("--exclude={}", shown(pattern))),
    );
    if let Selection::Only(paths) = selection(&call.args.operands) {
        args.push("--".into());
        args.extend(paths);
    }
    aim(
        shell,
        if is_safe {
            Effect::Precaution
        } else {
            Effect::Discard
        },
        &Target::Clean { args },
    );
}

pub fn stash(shell: &mut Shell, call: &Call) {
    let entries = match (call.args.operand(0), call.args.operand(1)) {
        ("drop", "") => selection(&["stash@{0}"]),
        ("drop", number) if number.parse::<u32>().is_ok() => {
            selection(&[&format!("stash@{{{number}}}")])
        }
        ("drop", entry) => selection(&[entry]),
        ("clear", _) => Selection::All,
        (verb, _) => {
            let has_paths =
                call.args.separator.is_some() || verb == "push" && call.args.operands.len() > 1;
            steps(shell).stashed = match verb {
                "list" | "show" | "create" | "store" => return,
                "pop" | "apply" | "branch" => Extent::Nothing,
                _ if has_paths
                    || call
                        .args
                        .has("-k -p -S --keep-index --patch --staged --pathspec-from-file") =>
                {
                    Extent::Part
                }
                _ if call.args.has("-u -a --include-untracked --all") => Extent::EditsAndUntracked,
                _ => Extent::Edits,
            };
            return;
        }
    };
    // What this very command has stashed is still in the working tree when the loss is measured.
    let stashed = std::mem::take(&mut steps(shell).stashed);
    if stashed != Extent::Nothing {
        changes(shell, &[], true, None);
        if stashed == Extent::EditsAndUntracked {
            discard(
                shell,
                Target::Clean {
                    args: vec!["-d".into()],
                },
            );
        }
        if call.args.operands == ["drop"] {
            return;
        }
    }
    discard(shell, Target::Stashes(entries));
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
        discard(shell, Target::Stashes(Selection::All));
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
    discard(shell, Target::Branches(selection(lost)));
}

pub fn update_ref(shell: &mut Shell, call: &Call) {
    match call.args.operand(0) {
        name if name.starts_with("refs/gate/") => {
            shell.record(Effect::HumanOnly("git update-ref refs/gate/".into()))
        }
        "refs/stash" => discard(shell, Target::Stashes(Selection::All)),
        name => {
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                discard(shell, Target::Branches(selection(&[branch])));
            }
        }
    }
}

pub fn remove_worktree(shell: &mut Shell, call: &Call) {
    if call.args.has(FORCE) {
        discard(shell, Target::Worktrees(selection(&call.args.operands)));
    }
}
