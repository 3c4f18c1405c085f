//! Turns a value that a program takes as a path into the places it names, and remembers what the command put there.

use std::path::{Path, PathBuf};

use super::{Search, Shell};
use crate::analysis::shell::effect::{Act, Effect, Place};
use crate::analysis::shell::programs;
use crate::analysis::shell::value::{
    STAR, Stream, is_known, is_open, is_wildcard, matches, search_index, shown,
};
use crate::analysis::shell::world::Kind;

/// Names under `/dev` that keep nothing: sinks, terminals, descriptors and the shell's sockets.
const STREAMS: [&str; 11] = [
    "null", "zero", "full", "random", "urandom", "std", "tty", "pts/", "fd/", "tcp/", "udp/",
];

impl Shell<'_> {
    /// Records that a program does `act` to the path or paths that `value` names.
    pub fn touch(&mut self, act: Act, value: &str) {
        if value.is_empty() || value == "-" || self.is_spent() {
            return;
        }
        // `cd missing; rm -rf *` empties the folder that it began in.
        if matches!(act, Act::Delete { .. })
            && value.chars().all(|c| matches!(c, STAR | '.' | '/'))
            && !value.starts_with('/')
            && let Some(folder) = self.stranded_in()
        {
            self.scope.unchecked_cd = None;
            return self.touch(act, &format!("{folder}/{value}"));
        }
        let mut path = self.absolute(value);
        // Whoever judges the path looks at every folder on the way to it.
        if !self.spend(
            super::STEPS_PER_COMMAND + path.len().saturating_mul(path.matches('/').count() + 1),
        ) {
            return;
        }
        if let Some((
            Search {
                loss: Some(loss),
                roots,
                filters,
                ..
            },
            suffix,
        )) = self.search_in(&path)
        {
            if matches!(act, Act::Delete { .. }) && filters.is_empty() && suffix.is_empty() {
                loss.into_iter().for_each(|effect| self.record(effect));
            }
            // The mark of another listing among them could lead back to this one.
            let plain = roots
                .iter()
                .filter(|root| self.search_in(root).is_none_or(|it| it.0.loss.is_none()));
            return plain
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|root| self.touch(act, &format!("{root}{suffix}")));
        }
        if let Some(target) = self
            .links
            .get(&path)
            .filter(|_| matches!(act, Act::Read | Act::Write | Act::Mode { .. }))
        {
            path = target.clone();
        }
        match path
            .strip_prefix("/dev/")
            .filter(|name| !name.starts_with("shm"))
        {
            Some(name)
                if act == Act::Read || STREAMS.iter().any(|stream| name.starts_with(stream)) => {}
            Some(_) => self.record(Effect::Device(shown(&path).into())),
            None => {
                for place in self.places(&path, act) {
                    // A glob or a search in an unknown folder can reach as far as a recursive delete.
                    let is_sweeping = matches!(
                        (act, &place),
                        (Act::Delete { .. }, Place::Unknown | Place::Within(_))
                    ) && path
                        .contains(|c| is_wildcard(c) || search_index(c).is_some());
                    self.record(Effect::File(
                        if is_sweeping {
                            Act::Delete { recursive: true }
                        } else {
                            act
                        },
                        place,
                    ));
                }
            }
        }
    }

    fn places(&mut self, path: &str, act: Act) -> Vec<Place> {
        if let Some((search, suffix)) = self.search_in(path) {
            return search
                .roots
                .iter()
                .map(|root| self.found(&search, root, suffix, act))
                .collect();
        }
        vec![self.place(path)]
    }

    pub(super) fn place(&mut self, path: &str) -> Place {
        if path.starts_with(is_open) {
            return Place::Unknown;
        }
        // An unknown part at the start of a name may be empty or `..`. One further into a name is just part of it.
        let mut slashes = path.match_indices('/').map(|(slash, _)| slash + 1);
        if let Some(start) = slashes.find(|&start| path[start..].starts_with(is_open)) {
            return Place::Within(shown(&path[..start]).into());
        }
        let Some(wildcard) = path.find(is_wildcard) else {
            return Place::Path(shown(path).into());
        };
        let (under, pattern) =
            path.split_at(path[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let mut paths: Vec<PathBuf> = self.glob(path).into_iter().map(PathBuf::from).collect();
        if paths.is_empty() {
            paths.push(shown(path).into());
        }
        let everything = pattern.trim_end_matches('/').chars().all(|c| c == STAR);
        Place::Matches {
            under: shown(under).into(),
            everything,
            paths,
        }
    }

    /// `value` as an absolute path without `.` and `..`. A final slash stays, since it makes a program follow a link.
    pub fn absolute(&self, value: &str) -> String {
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
                ".." if kept.last().is_some_and(|last| last.contains(is_open)) => {}
                ".." => kept.truncate((kept.len() - 1).max(1)),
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
        (is_known(&path) && self.spend(super::STEPS_PER_COMMAND * 8))
            .then(|| self.world.kind(Path::new(&path)))?
    }

    /// The entries of a folder, by name, while the command's allowance lasts.
    pub fn entries(&mut self, folder: &str) -> Vec<(String, Kind)> {
        if self.entries_left == 0 {
            return Vec::new();
        }
        let mut entries = self
            .world
            .entries(Path::new(&self.absolute(folder)), self.entries_left);
        self.entries_left = self.entries_left.saturating_sub(entries.len().max(1));
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries
    }

    /// The paths that `pattern` matches, spelled as the pattern spells them.
    pub fn glob(&mut self, pattern: &str) -> Vec<String> {
        let mut found = vec![String::new()];
        for piece in pattern.split_inclusive('/') {
            if !self.spend(found.len() * pattern.len()) {
                return Vec::new();
            }
            let name = piece.trim_end_matches('/');
            if !name.contains(is_wildcard) {
                found.iter_mut().for_each(|path| path.push_str(piece));
                continue;
            }
            let (glob, slash) = (shown(name), &piece[name.len()..]);
            for folder in std::mem::take(&mut found) {
                for (entry, kind) in self.entries(&folder) {
                    let is_visible = !entry.starts_with('.') || glob.starts_with('.');
                    if is_visible
                        && (slash.is_empty() || kind == Kind::Folder)
                        && matches(&glob, &entry)
                    {
                        found.push(format!("{folder}{entry}{slash}"));
                    }
                }
            }
        }
        found
    }

    /// What reading the file `value` gives.
    pub fn content(&mut self, value: &str) -> Stream {
        let path = self.absolute(value);
        let content = self
            .contents
            .get(&path)
            .cloned()
            .unwrap_or(Stream::File(path));
        if self.spend(content.text().len()) {
            content
        } else {
            Stream::EMPTY
        }
    }

    /// The text of a stream, read from the disk if need be.
    pub fn open(&mut self, stream: &Stream) -> Option<String> {
        let text = match stream {
            Stream::Text(text) => text.clone(),
            Stream::Committed(_) | Stream::Edits { .. } => return None,
            Stream::File(path) => {
                (!self.is_spent()).then(|| self.world.text(Path::new(path)))??
            }
        };
        self.spend(text.len() + super::STEPS_PER_COMMAND * 8)
            .then_some(text)
    }

    /// Notes what the command writes to the file `value`, for a later step that runs or applies it.
    pub fn store(&mut self, value: &str, content: Stream, appends: bool) {
        let path = self.absolute(value);
        if path == "/dev/null" || !self.spend(content.text().len()) {
            return;
        }
        if !appends && matches!(&content, Stream::Committed(original) if *original == path) {
            programs::revert(self, &[&path]);
        }
        // Edits that are saved as a patch are safe.
        let content = if matches!(content, Stream::Edits { .. }) {
            content.transformed()
        } else {
            content
        };
        let stored = self.contents.entry(path).or_insert(Stream::EMPTY);
        if appends {
            stored.append(content)
        } else {
            *stored = content
        }
    }

    /// Notes that the command makes `link` another name for the absolute path `target`.
    pub fn link(&mut self, link: &str, target: String) {
        self.links.insert(self.absolute(link), target);
    }

    pub fn change_folder(&mut self, value: &str) {
        let folder = self.absolute(value);
        if self.spend(folder.len()) {
            let folder = if folder == "/" {
                &folder
            } else {
                folder.trim_end_matches('/')
            };
            let previous = std::mem::replace(&mut self.scope.folder, folder.into());
            self.scope.set("OLDPWD", previous);
            self.scope.unchecked_cd = None;
        }
    }
}
