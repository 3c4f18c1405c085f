//! The rules of the `machine` pack that are about paths, which no pattern for a command can express.

use std::path::Path;

use crate::analysis::shell::{Act, Effect, Place};
use crate::domain::path::lexical;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::tool_call::{Edit, NewText};
use crate::domain::verdict::Finding;
use crate::domain::verdict::Severity::Ask;
use crate::rules::files;
use crate::rules::judge::Judge;

/// From the home folder.
const STARTUP_FILES: &str = ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile \
    .zlogin .kshrc .cshrc .tcshrc .config/fish/config.fish";

pub fn judge(judge: &Judge<'_>, effect: &Effect) -> Option<Finding> {
    match effect {
        Effect::Overwrite(path) => {
            authorized_keys(judge, path).or_else(|| startup_file(judge, path))
        }
        Effect::File(Act::Write | Act::Move, Place::Path(path)) => authorized_keys(judge, path),
        Effect::File(Act::Delete { .. }, Place::Path(path)) => {
            authorized_keys(judge, path).or_else(|| startup_file(judge, path))
        }
        Effect::File(Act::Mode { recursive: true }, place) => {
            let name = outside(judge, place)?;
            let reason = format!(
                "This changes the mode or owner of everything in {name}, outside the project."
            );
            let way_forward =
                "Change only the files that need it, by name, or leave this to the user.";
            Some(Finding::new(
                Ask,
                rule::MODE_OUTSIDE,
                name,
                reason,
                way_forward,
            ))
        }
        Effect::DeleteFromCode(place) => {
            let name = outside(judge, place)?;
            let reason =
                format!("This code deletes {name} with all that is in it, outside the project.");
            let way_forward =
                "Delete only inside the project or the temp folder, or leave this to the user.";
            Some(Finding::new(
                Ask,
                rule::INLINE_DELETE,
                name,
                reason,
                way_forward,
            ))
        }
        _ => None,
    }
}

/// An edit of some lines of a start-up file keeps the rest, as an append does.
pub fn judge_edit(judge: &Judge<'_>, edit: &Edit) -> Option<Finding> {
    let path = lexical(&edit.path);
    if matches!(edit.text, NewText::Whole(_))
        && let Some(finding) = startup_file(judge, &path)
        && judge.facts.exists(&path)
    {
        return Some(finding);
    }
    authorized_keys(judge, &path)
}

fn startup_file(judge: &Judge<'_>, path: &Path) -> Option<Finding> {
    let name = STARTUP_FILES
        .split_ascii_whitespace()
        .find(|name| path.ends_with(name))?;
    if path != judge.facts.expand_home(&Path::new("~").join(name)) {
        return None;
    }
    let reason = format!("This throws away all that is in ~/{name}, which every new shell runs.");
    let way_forward =
        "Show the user the lines to add, or set what you need for your own command only.";
    Some(Finding::new(
        Ask,
        rule::STARTUP_FILE,
        format!("~/{name}"),
        reason,
        way_forward,
    ))
}

fn authorized_keys(judge: &Judge<'_>, path: &Path) -> Option<Finding> {
    if !path.ends_with(".ssh/authorized_keys") && !path.ends_with(".ssh/authorized_keys2") {
        return None;
    }
    let name = outside(judge, &Place::Path(path.to_owned()))?;
    let reason = format!("This changes who can log in over SSH, in {name}.");
    let way_forward = "Give the user the public key, and let them install it.";
    Some(Finding::new(
        Ask,
        rule::AUTHORIZED_KEYS,
        name,
        reason,
        way_forward,
    ))
}

/// The name of the place, if it is known to lie outside the project and the temp folder.
fn outside(judge: &Judge<'_>, place: &Place) -> Option<String> {
    let paths = match place {
        Place::Path(path) | Place::Within(path) => std::slice::from_ref(path),
        Place::Matches { paths, .. } => paths,
        Place::Unknown => return None,
    };
    let roots = judge.policy.deletion_roots();
    for path in paths {
        let entry = judge.facts.real_entry(path);
        if !roots.is_in_project(&entry) && !files::is_scratch(judge, &entry) {
            return Some(clipped(&entry.to_string_lossy(), 200));
        }
    }
    None
}
