//! Lists a project's files with one `lstat` each, and leaves out dependencies and build output.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry, Metadata, ReadDir};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use super::tree::{self, Folder, NO_STAMP, Node, Tree};
use crate::domain::role;
use crate::git::{Git, Repo, ignore};
use crate::sys::{parallel, paths, places, stamp};
use crate::undo::store::{Version, changed_at, write};

/// What is covered of a git folder: its settings, and a merge or a rebase that is under way.
const GIT_FILES: [&str; 10] = [
    "config",
    "hooks",
    "MERGE_HEAD",
    "MERGE_MODE",
    "MERGE_MSG",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
    "sequencer",
];

/// In a project with fewer, a thread takes longer to start than it saves.
const MIN_ENTRIES_FOR_THREADS: usize = 2_000;

/// A folder that takes longer to list for the first time is too large.
const FIRST_WALK_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Scope<'a> {
    pub root: &'a Path,
    pub git_folders: Vec<&'a Path>,
    pub max_entries: usize,
    /// Ask git again about what was left out, since it may be tracked or no longer ignored.
    pub recheck_left_out: bool,
}

#[derive(Default)]
pub struct Walk {
    /// A file that may have changed has no saved content yet.
    pub folders: HashMap<PathBuf, Folder>,
    /// The folders that were not covered before, whose files are not new.
    pub newly_covered: HashSet<PathBuf>,
}

struct Job {
    folder: PathBuf,
    is_newly_covered: bool,
}

#[derive(Default)]
struct Listing {
    found: Folder,
    /// The names that are build output if git ignores them.
    suspects: Vec<PathBuf>,
}

struct Walker<'a> {
    old: &'a Tree,
    scope: &'a Scope<'a>,
    started: SystemTime,
    gate_state: PathBuf,
    entries: AtomicUsize,
}

/// `None` if the folder is too large.
pub fn walk(old: &Tree, scope: &Scope<'_>) -> Option<Walk> {
    let start = Instant::now();
    let walker = Walker {
        old,
        scope,
        started: SystemTime::now(),
        gate_state: paths::real(&places::state_dir()),
        entries: AtomicUsize::new(0),
    };
    let mut walk = Walk::default();
    let mut level = Vec::new();
    for &folder in [scope.root].iter().chain(&scope.git_folders) {
        level.push(Job {
            folder: folder.to_owned(),
            is_newly_covered: !old.folders.contains_key(folder),
        });
    }
    let known_entries: usize = old.folders.values().map(|it| it.nodes.len()).sum();
    let is_small = (1..MIN_ENTRIES_FOR_THREADS).contains(&known_entries);
    let list = |job: &Job| walker.list(&job.folder);
    while !level.is_empty() {
        let mut listings = if is_small {
            level.iter().map(list).collect()
        } else {
            parallel::map(&level, list)
        };
        let is_too_slow = old.folders.is_empty() && start.elapsed() > FIRST_WALK_TIMEOUT;
        if walker.is_past_limit() || is_too_slow {
            return None;
        }
        leave_out_build_output(&level, &mut listings);
        let mut next_level = Vec::new();
        for (job, listing) in level.into_iter().zip(listings) {
            let Some(Listing { found, .. }) = listing else {
                continue;
            };
            next_level.extend(walker.subfolders(&job, &found.nodes));
            if job.is_newly_covered {
                walk.newly_covered.insert(job.folder.clone());
            }
            walk.folders.insert(job.folder, found);
        }
        level = next_level;
    }
    Some(walk)
}

impl Listing {
    fn same_as(old: &Folder) -> Self {
        Self {
            found: old.clone(),
            suspects: Vec::new(),
        }
    }
}

impl Walker<'_> {
    fn is_past_limit(&self) -> bool {
        self.entries.load(Ordering::Relaxed) > self.scope.max_entries
    }

    /// `None` for a folder that is not entered.
    fn list(&self, folder: &Path) -> Option<Listing> {
        let listing = match self.old.folders.get(folder) {
            Some(old) if self.is_unchanged(folder, old) => Listing::same_as(old),
            _ => self.read(folder)?,
        };
        self.entries
            .fetch_add(listing.found.nodes.len(), Ordering::Relaxed);
        Some(listing)
    }

    /// Most folders are, and this needs no list of their names.
    fn is_unchanged(&self, folder: &Path, old: &Folder) -> bool {
        if old.stamp == NO_STAMP {
            return false;
        }
        let mut expected = vec![(OsStr::new("."), old.stamp)];
        for node in old.nodes.iter() {
            if node.version.is_some() || self.scope.recheck_left_out {
                expected.push((&node.name, node.stamp));
            }
        }
        stamp::all_match(folder, expected)
    }

    fn read(&self, folder: &Path) -> Option<Listing> {
        let mut listing = Listing::default();
        // Taken first, so that a name that comes during the listing changes it.
        listing.found.stamp = self.stamp_of_names(folder);
        let old_nodes = self.old.nodes_in(folder);
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return Some(Listing::default()),
            // What cannot be seen has not been deleted.
            Err(_) => return Some(Listing::same_as(self.old.folders.get(folder)?)),
        };
        // A folder that is covered stays so, whatever marker is put in it.
        let heeds_markers = old_nodes.is_empty() && folder != self.scope.root;
        if heeds_markers && is_marked(folder) || folder == self.gate_state {
            return None;
        }
        // Both lists are sorted, so one pass pairs them.
        let mut old_nodes = old_nodes.iter().peekable();
        for (name, entry) in self.covered_entries(&mut listing, folder, entries) {
            while old_nodes.next_if(|gone| gone.name < name).is_some() {}
            let known = old_nodes.next_if(|node| node.name == name);
            self.add(&mut listing, &entry, name, known);
        }
        Some(listing)
    }

    fn stamp_of_names(&self, folder: &Path) -> u64 {
        if stamp::follows_names(folder)
            && let Ok(metadata) = folder.metadata()
            && !self.is_too_recent(&metadata)
        {
            return stamp::of(&metadata);
        }
        NO_STAMP
    }

    /// Sorted by name.
    fn covered_entries(
        &self,
        listing: &mut Listing,
        folder: &Path,
        entries: ReadDir,
    ) -> Vec<(OsString, DirEntry)> {
        let is_git_folder = self.scope.git_folders.contains(&folder);
        let mut covered = Vec::new();
        for entry in entries {
            let Ok(entry) = entry else {
                listing.found.stamp = NO_STAMP;
                continue;
            };
            if covered.len() > self.scope.max_entries || self.is_past_limit() {
                break;
            }
            let name = entry.file_name();
            let is_covered = if is_git_folder {
                GIT_FILES.iter().any(|file| name == *file)
            } else if name == "run" {
                // gate's own running state.
                !folder.ends_with(".gate")
            } else {
                name != ".git" && name != write::TEMPORARY_NAME
            };
            if is_covered {
                covered.push((name, entry));
            }
        }
        covered.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        covered
    }

    fn add(&self, listing: &mut Listing, entry: &DirEntry, name: OsString, known: Option<&Node>) {
        let nodes = Arc::make_mut(&mut listing.found.nodes);
        let mut node = Node {
            name,
            stamp: NO_STAMP,
            version: None,
        };
        let known_version = known.and_then(|known| known.version);
        if known_version.is_none() {
            let name = Path::new(&node.name);
            let stays_out = known.is_some() && !self.scope.recheck_left_out;
            if stays_out || role::is_never_work(name) {
                nodes.push(node);
                return;
            }
            if role::looks_generated(name) {
                listing.suspects.push(name.to_owned());
            }
        }
        let Ok(metadata) = entry.metadata() else {
            nodes.extend(known.cloned());
            listing.found.stamp = NO_STAMP;
            return;
        };
        let stamp = stamp::of(&metadata);
        if known.is_some_and(|known| known.stamp == stamp) {
            node.stamp = stamp;
            node.version = known_version;
        } else {
            node.version = Version::of(&metadata);
            if !self.is_too_recent(&metadata) {
                node.stamp = stamp;
            }
        }
        if node.version.is_some() {
            nodes.push(node);
        }
    }

    /// A file could change again within one tick of the file system's clock and keep its stamp.
    fn is_too_recent(&self, metadata: &Metadata) -> bool {
        let changed = changed_at(metadata);
        let since_epoch = changed.duration_since(UNIX_EPOCH).unwrap_or_default();
        let tick = if since_epoch.subsec_nanos() == 0 {
            Duration::from_secs(2)
        } else {
            Duration::from_millis(20)
        };
        changed + tick > self.started
    }

    fn subfolders(&self, job: &Job, nodes: &[Node]) -> Vec<Job> {
        let old_nodes = self.old.nodes_in(&job.folder);
        let was_there = |name: &OsStr| match tree::position(old_nodes, name) {
            Ok(at) => old_nodes[at].version.is_none_or(|old| old.is_folder()),
            Err(_) => false,
        };
        let mut jobs = Vec::new();
        for node in nodes {
            if node.version.is_some_and(|version| version.is_folder()) {
                let folder = job.folder.join(&node.name);
                let was_skipped = was_there(&node.name) && !self.old.folders.contains_key(&folder);
                jobs.push(Job {
                    folder,
                    is_newly_covered: job.is_newly_covered || was_skipped,
                });
            }
        }
        jobs
    }
}

/// Whether a tool made the folder, or it is a linked worktree, which is a project of its own.
fn is_marked(folder: &Path) -> bool {
    let mut markers = role::GENERATED_FOLDER_MARKERS.iter();
    markers.any(|marker| folder.join(marker).exists())
        || Repo::at(folder).is_some_and(|repo| repo.git_dir != repo.common_dir)
}

/// It starts git only when a suspect name is seen for the first time.
fn leave_out_build_output(jobs: &[Job], listings: &mut [Option<Listing>]) {
    let mut by_repo = BTreeMap::<Option<PathBuf>, Vec<PathBuf>>::new();
    for (job, listing) in jobs.iter().zip(listings.iter()) {
        if let Some(listing) = listing
            && !listing.suspects.is_empty()
        {
            let top = Repo::around(&job.folder).map(|repo| repo.root);
            let suspects = listing.suspects.iter().map(|name| job.folder.join(name));
            by_repo.entry(top).or_default().extend(suspects);
        }
    }
    let mut output = HashSet::new();
    for (top, suspects) in by_repo {
        match top.and_then(|top| ignored_by_git(&top, &suspects)) {
            Some(ignored) => output.extend(ignored),
            None => output.extend(suspects.into_iter().filter(|path| is_build_folder(path))),
        }
    }
    for (job, listing) in jobs.iter().zip(listings) {
        let Some(Listing { found, suspects }) = listing else {
            continue;
        };
        for name in suspects {
            if output.contains(&job.folder.join(&name))
                && let Ok(at) = tree::position(&found.nodes, name.as_os_str())
            {
                let nodes = Arc::make_mut(&mut found.nodes);
                nodes[at].version = None;
                nodes[at].stamp = NO_STAMP;
            }
        }
    }
}

fn ignored_by_git(top: &Path, suspects: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let relative = suspects.iter().flat_map(|path| path.strip_prefix(top));
    let ignored = ignore::ignored(Git::at(top), relative).ok()?;
    Some(ignored.into_iter().map(|path| top.join(path)).collect())
}

fn is_build_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    role::is_dependency_or_build_folder(&name) && path.is_dir()
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
