//! Turns a value that a program takes as a path into the places it names.

use std::path::{Path, PathBuf};

use super::drives;
use super::search::Search;
use super::state::Shell;
use crate::analysis::shell::effect::{Act, Effect, Place};
use crate::analysis::shell::limit::{STEPS_PER_COMMAND, STEPS_PER_LOOKUP, Unreadable};
use crate::analysis::shell::value::{STAR, is_known, is_open, is_search, is_wildcard, shown};
use crate::analysis::shell::world::Kind;

/// Names under `/dev` that keep nothing: sinks, terminals, descriptors and the shell's sockets.
const STREAMS: [&str; 11] = [
    "null", "zero", "full", "random", "urandom", "std", "tty", "pts/", "fd/", "tcp/", "udp/",
];

/// A recursive delete of everything in a folder is judged as the folder's, so this many of its paths are enough.
const WHOLE_FOLDER_SAMPLE: usize = 10_000;

impl Shell<'_> {
    pub fn touch_all(&mut self, act: Act, values: &[&str]) {
        for value in values {
            self.touch(act, value);
        }
    }

    /// Records that a program does `act` to the path or paths that `value` names.
    pub fn touch(&mut self, act: Act, value: &str) {
        if value.is_empty() || value == "-" || self.is_spent() {
            return;
        }
        // `cd missing; rm -rf *` empties the folder that it began in.
        if matches!(act, Act::Delete { .. })
            && names_whole_folder(value)
            && let Some(folder) = self.folder_after_failed_cd()
        {
            self.scope.unchecked_cd = None;
            self.touch(act, &format!("{folder}/{value}"));
            return;
        }
        let mut path = self.absolute(value);
        // Whoever judges the path looks at every folder on the way to it.
        let depth = path.matches('/').count() + 1;
        if !self.spend(STEPS_PER_COMMAND + path.len().saturating_mul(depth)) {
            return;
        }
        if let Some((search, suffix)) = self.search_in(&path) {
            self.touch_found(act, &search, suffix);
            return;
        }
        if matches!(act, Act::Read | Act::Write | Act::Mode { .. })
            && let Some(target) = self.links.get(&path)
        {
            path = target.clone();
        }
        if let Some(name) = path.strip_prefix("/dev/")
            && !name.starts_with("shm")
        {
            if act != Act::Read && !STREAMS.iter().any(|stream| name.starts_with(stream)) {
                self.record(Effect::Device(shown(&path).into()));
            }
            return;
        }
        let place = self.place(&path);
        let is_pattern = path.contains(|c| is_wildcard(c) || is_search(c));
        self.record_file(act, place, is_pattern);
    }

    /// Records a write below `target` for each path that `search` selects below `source`.
    pub fn write_copies(&mut self, search: &Search, source: &str, target: &str) {
        let under = self.absolute(target);
        let mut paths = Vec::new();
        for path in self.walk(search, source, usize::MAX) {
            paths.push(format!("{under}{}", &path[source.len()..]));
        }
        let place = Place::Matches {
            paths: self.with_suffix(&paths, ""),
            under: under.into(),
            everything: false,
        };
        self.record_file(Act::Write, place, true);
    }

    /// Does `act` to the paths that `search` selects, each followed by `suffix`.
    fn touch_found(&mut self, act: Act, search: &Search, suffix: &str) {
        let Some(loss) = &search.loss else {
            for root in search.roots.iter() {
                let place = self.found(search, root, suffix, act);
                self.record_file(act, place, true);
            }
            return;
        };
        if matches!(act, Act::Delete { .. }) && search.filters.is_empty() && suffix.is_empty() {
            for effect in loss {
                self.record(effect.clone());
            }
        }
        for root in search.roots.iter() {
            // The mark of another such listing could lead back to this one.
            if !matches!(
                self.search_in(root),
                Some((Search { loss: Some(_), .. }, _))
            ) {
                self.touch(act, &format!("{root}{suffix}"));
            }
        }
    }

    fn record_file(&mut self, mut act: Act, mut place: Place, is_pattern: bool) {
        match &mut place {
            Place::Matches { paths, .. }
                if paths.is_empty() && !matches!(act, Act::Delete { .. } | Act::Move) =>
            {
                return;
            }
            // A glob or a search in an unknown folder can reach as far as a recursive delete.
            Place::Unknown | Place::Within(_)
                if is_pattern && matches!(act, Act::Delete { .. }) =>
            {
                act = Act::Delete { recursive: true };
            }
            Place::Matches {
                paths,
                everything: true,
                ..
            } if act == (Act::Delete { recursive: true }) => {
                paths.truncate(WHOLE_FOLDER_SAMPLE);
            }
            Place::Matches { paths, .. } => {
                if paths.len() > self.matches_left {
                    paths.truncate(self.matches_left);
                    self.give_up(&Unreadable::TooManyMatches);
                }
                self.matches_left -= paths.len();
            }
            _ => {}
        }
        self.record(Effect::File(act, place));
    }

    fn place(&mut self, path: &str) -> Place {
        if path.starts_with(is_open) {
            return Place::Unknown;
        }
        // An unknown part at the start of a name may be empty or `..`. One further into a name is just part of it.
        for (slash, _) in path.match_indices('/') {
            if path[slash + 1..].starts_with(is_open) {
                return Place::Within(shown(&path[..=slash]).into());
            }
        }
        let Some(wildcard) = path.find(is_wildcard) else {
            return Place::Path(shown(path).into());
        };
        let pattern_start = match path[..wildcard].rfind('/') {
            Some(slash) => slash + 1,
            None => 0,
        };
        let (under, pattern) = path.split_at(pattern_start);
        let mut paths: Vec<PathBuf> = self.glob(path).into_iter().map(PathBuf::from).collect();
        if paths.is_empty() {
            paths.push(shown(path).into());
        }
        Place::Matches {
            under: shown(under).into(),
            everything: matches_everything(pattern),
            paths,
        }
    }

    /// The place of what `search` selects under `root`, each path followed by `suffix`.
    fn found(&mut self, search: &Search, root: &str, suffix: &str, act: Act) -> Place {
        let outer = std::mem::replace(&mut self.scope.folder, search.folder.clone());
        let under = self.absolute(root);
        let place = if !is_known(&under) {
            self.place(&under)
        } else if under.contains(is_wildcard) {
            self.found_under_glob(search, root, suffix, act)
        } else {
            let everything = suffix.is_empty() && search.selects_everything();
            let is_whole = everything && act == Act::Delete { recursive: true };
            let enough = if is_whole {
                WHOLE_FOLDER_SAMPLE
            } else {
                usize::MAX
            };
            let paths = self.selected_paths(search, root, act, enough);
            Place::Matches {
                paths: self.with_suffix(&paths, suffix),
                under: under.into(),
                everything,
            }
        };
        self.scope.folder = outer;
        place
    }

    /// `find src/* …` searches each match of the glob.
    fn found_under_glob(&mut self, search: &Search, glob: &str, suffix: &str, act: Act) -> Place {
        let mut place = self.place(&self.absolute(glob));
        if matches!(act, Act::Write | Act::Mode { .. } | Act::Move)
            || act != Act::Read && !search.selects_everything()
        {
            let mut selected = Vec::new();
            for root in self.glob(glob) {
                selected.extend(self.selected_paths(search, &root, act, usize::MAX));
            }
            if let Place::Matches {
                paths, everything, ..
            } = &mut place
                && (!selected.is_empty() || !search.contents.is_empty())
            {
                *paths = self.with_suffix(&selected, suffix);
                *everything = false;
            }
        }
        place
    }

    fn with_suffix(&self, paths: &[String], suffix: &str) -> Vec<PathBuf> {
        let mut suffixed = Vec::with_capacity(paths.len());
        for path in paths {
            let path = self.absolute(&format!("{path}{suffix}"));
            suffixed.push(shown(&path).into());
        }
        suffixed
    }

    /// `value` as an absolute path without `.` and `..`. A final slash stays, since it makes a program follow a link.
    pub fn absolute(&self, value: &str) -> String {
        if !cfg!(windows) {
            return self.joined(value);
        }
        let temp = self.world.variable("TEMP");
        let temp = temp.as_deref().unwrap_or("C:/Windows/Temp");
        let value = drives::respelled(value, &self.scope.folder, temp);
        let is_relative = !Path::new(&value).has_root() && !value.starts_with(is_open);
        let path = self.joined(&value);
        if value.starts_with("//") || is_relative && self.scope.folder.starts_with("//") {
            format!("/{path}")
        } else if path.ends_with(':') {
            format!("{path}/")
        } else {
            path
        }
    }

    fn joined(&self, value: &str) -> String {
        let is_rooted = value.starts_with(is_open) || Path::new(value).has_root();
        let joined = if is_rooted {
            value.into()
        } else {
            format!("{}/{value}", self.scope.folder)
        };
        let mut names = joined.split('/');
        let mut kept = vec![names.next().unwrap_or_default()];
        for name in names {
            match name {
                "" | "." => {}
                ".." => {
                    if let [_, .., last] = kept[..]
                        && !last.contains(is_open)
                    {
                        kept.pop();
                    }
                }
                _ => kept.push(name),
            }
        }
        if kept == [""] || value.ends_with('/') {
            kept.push("");
        }
        kept.join("/")
    }

    /// What is at the path that `value` names, if that is known.
    pub fn kind(&mut self, value: &str) -> Option<Kind> {
        let path = self.absolute(value);
        if !is_known(&path) || !self.spend(STEPS_PER_LOOKUP) {
            return None;
        }
        self.world.kind(Path::new(&path))
    }

    pub fn exists(&mut self, value: &str) -> bool {
        self.kind(value).is_some()
    }

    pub fn is_folder(&mut self, value: &str) -> bool {
        self.kind(value) == Some(Kind::Folder)
    }

    pub fn change_folder(&mut self, value: &str) {
        let mut folder = self.absolute(value);
        if !self.spend(folder.len()) {
            return;
        }
        if folder != "/" {
            folder.truncate(folder.trim_end_matches('/').len());
        }
        let previous = std::mem::replace(&mut self.scope.folder, folder);
        self.scope.set("OLDPWD", previous);
        self.scope.unchecked_cd = None;
    }
}

/// Whether `value` is `*`, `.`, `./*` or the like.
fn names_whole_folder(value: &str) -> bool {
    !value.starts_with('/') && value.chars().all(|c| matches!(c, STAR | '.' | '/'))
}

fn matches_everything(pattern: &str) -> bool {
    let pattern = shown(pattern);
    let last_name = pattern.trim_start_matches("**/").trim_end_matches('/');
    !last_name.is_empty() && last_name.chars().all(|c| c == '*')
}
