//! git: its global options, then a table of the subcommands that matter.

mod discards;
mod hooks;
mod listings;
mod pathspecs;
mod pushes;
mod steps;
mod sweeps;

use super::patches::git_apply;
use super::row::{self, Call, Program, program};
use super::transfers::move_files;
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{CURRENT_BRANCH, Stream, UNKNOWN, entry_of};

pub const PROGRAMS: &[Program] = &[
    program("git")
        .valued("-C -c --git-dir --work-tree --namespace --config-env")
        .options_first()
        .prints(git),
    program("pre-commit pre_commit prek lefthook husky")
        .subcommand("uninstall")
        .acts(|shell, call| {
            shell.record(Effect::HookBypass(format!("{} uninstall", call.name)));
        }),
    program("npm pnpm yarn")
        .subcommand("version")
        .valued("-m --message")
        .unless("--no-git-tag-version")
        .acts(|shell, call| {
            if !call.args.operands.is_empty() {
                hooks::check(shell, call);
            }
        }),
    program("gh").subcommand("repo").acts(|shell, call| {
        if call.args.operand(0) == "sync" && call.args.has("--force") {
            shell.record(Effect::RemoteRewrite("gh repo sync".into()));
        }
    }),
];

const MESSAGE_OPTIONS: &str = "-m -F -s -X --message --file --strategy --strategy-option";

const COMMIT_OPTIONS: &str = "-m -F -C -c -t --message --file --author --date --template --fixup \
    --squash --trailer --cleanup --reuse-message --reedit-message --pathspec-from-file";

const SUBCOMMANDS: &[Program] = &[
    program("commit")
        .valued(COMMIT_OPTIONS)
        .attached("-u -S")
        .unless("-h --dry-run")
        .acts(commit),
    program("push")
        .valued("-o --push-option --repo --receive-pack")
        .unless("-h -n --dry-run")
        .acts(pushes::push),
    program("merge pull cherry-pick revert")
        .valued(MESSAGE_OPTIONS)
        .acts(hooks::check),
    program("rebase")
        .valued("-x -s -X --exec --onto")
        .acts(rebase),
    program("config")
        .valued("-f --file --type --default")
        .acts(hooks::configure),
    program("add stage")
        .unless("-n -N -p -i --dry-run --intent-to-add --patch")
        .acts(discards::add),
    program("reset").acts(discards::reset),
    program("checkout")
        .valued("-b -B --orphan")
        .acts(discards::checkout),
    program("switch")
        .valued("-c -C --create --force-create --orphan")
        .acts(discards::switch),
    program("restore")
        .valued("-s --source")
        .acts(discards::restore),
    program("checkout-index read-tree filter-repo").acts(discards::plumbing),
    program("clean")
        .valued("-e --exclude")
        .unless("-h -n --d[ry-run]")
        .acts(discards::clean),
    program("stash")
        .valued("-m --message")
        .acts(discards::stash),
    program("branch")
        .valued("-u --set-upstream-to --format --sort")
        .prints(|shell, call| {
            discards::branch(shell, call);
            Stream::of(if call.args.has("--show-current") {
                CURRENT_BRANCH
            } else {
                UNKNOWN
            })
        }),
    program("reflog")
        .subcommand("expire delete")
        .unless("-n --dry-run")
        .acts(discards::reflog),
    program("update-ref")
        .valued("-m")
        .acts(discards::update_ref),
    program("worktree")
        .subcommand("remove")
        .acts(discards::remove_worktree),
    program("rm")
        .unless("-n --dry-run --cached")
        .acts(discards::remove),
    program("mv").unless("-n --dry-run").acts(move_files),
    program("apply")
        .valued("-p --directory --exclude --include")
        .acts(apply),
    program("am").valued("-p --directory").acts(|shell, call| {
        hooks::check(shell, call);
        git_apply(shell, call);
    }),
    program("submodule")
        .subcommand("foreach")
        .options_first()
        .prints(|shell, call| {
            shell.change_folder(&UNKNOWN.to_string());
            shell.run_text(&call.args.operands.join(" "), call.input)
        }),
    program("bisect")
        .subcommand("run")
        .options_first()
        .prints(|shell, call| shell.execute(call.words, call.input)),
    program("show cat-file").prints(listings::show),
    program("diff")
        .valued("--output")
        .writes("--output")
        .prints(listings::diff),
    program("log").valued("--output").writes("--output"),
    program("grep")
        .valued("-e -f -m -A -B -C")
        .prints(super::filters::search_tree),
    program("archive")
        .valued("-o --output")
        .writes("-o --output"),
    program("clone")
        .valued("-b -o -c -j --branch --origin --config --depth --filter --reference")
        .acts(|shell, call| {
            fill(shell, call.args.operands.get(1));
        }),
    program("worktree")
        .subcommand("add")
        .valued("-b -B --reason")
        .acts(|shell, call| fill(shell, call.args.operands.first())),
    program("ls-files")
        .valued("-x -X --exclude")
        .prints(listings::files),
    program("rev-parse").prints(listings::rev_parse),
];

fn git(shell: &mut Shell, call: &Call) -> Stream {
    let Some((&name, words)) = call.args.operands.split_first() else {
        return Stream::EMPTY;
    };
    let words = owned(words);
    shell.subshell(|shell| {
        for folder in call.args.values("-C") {
            shell.change_folder(folder);
        }
        if let Some(folder) = work_tree(shell, call) {
            shell.change_folder(&folder);
        }
        hooks::note_settings(shell, call);
        steps::note_staging(shell, name, &words);
        sweeps::note(shell, name, &words);
        if let Some((row, words)) = row::find(SUBCOMMANDS, name, &words) {
            let call = row.call(name, words, call.input);
            // To `git grep`, `-h` is an option like any other.
            if name != "grep" && call.args.has("-h") && words.iter().any(|word| word == "-h") {
                return Stream::of(UNKNOWN);
            }
            return row.run(shell, &call);
        }
        let prefix = format!("alias.{name}=");
        let Some(alias) = call
            .args
            .values("-c")
            .find_map(|setting| setting.strip_prefix(&prefix))
        else {
            return Stream::of(UNKNOWN);
        };
        let command = format!("{} {}", hooks::alias_command(alias), words.join(" "));
        shell.run_text(&command, call.input)
    })
}

fn work_tree(shell: &Shell, call: &Call) -> Option<String> {
    let setting = |option, variable| call.args.value(option).or(shell.scope.exported(variable));
    if let Some(folder) = setting("--work-tree", "GIT_WORK_TREE") {
        return Some(folder.into());
    }
    // Without a work tree of its own, the repository is the one that keeps the stashes and branches at risk.
    let git_dir = setting("--git-dir", "GIT_DIR")?;
    git_dir
        .trim_end_matches('/')
        .strip_suffix("/.git")
        .map(String::from)
}

fn commit(shell: &mut Shell, call: &Call) {
    hooks::check(shell, call);
    discards::commit(shell, call);
    steps::note_commit(shell, call);
    shell.record(Effect::Commit);
}

fn rebase(shell: &mut Shell, call: &Call) {
    hooks::check(shell, call);
    for command in call.args.values("-x --exec") {
        shell.run_text(command, call.input);
    }
}

fn apply(shell: &mut Shell, call: &Call) {
    if call.args.has("--apply") || !call.args.has("--check --stat --numstat --summary --cached") {
        git_apply(shell, call);
    }
}

fn fill(shell: &mut Shell, folder: Option<&&str>) {
    if let Some(folder) = folder {
        shell.touch(Act::Write, &entry_of(folder));
    }
}
