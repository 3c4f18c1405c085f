//! Every request that the hosts still have a record of, each once, and the journal's totals for agents that they do not.

use std::collections::hash_map::Entry as Slot;
use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage};
use crate::git::Repo;
use crate::hosts::Host;
use crate::hosts::usage::{Conversation, Position};
use crate::spend::cursor::Cursor;
use crate::store::journal::Entry;
use crate::sys::{files, paths};

#[derive(Default)]
pub struct History {
    pub sources: Vec<Source>,
    pub unreadable: u64,
    /// For a session and an agent's id or none, its places among the sources that were read from records.
    recorded: HashMap<(Option<String>, Option<String>), Vec<usize>>,
}

/// The requests of one main conversation or one agent.
pub struct Source {
    pub host: String,
    pub conversation: Conversation,
    pub project: Option<String>,
    pub requests: Vec<Request>,
}

struct RecordFile {
    host: Host,
    path: PathBuf,
    /// What a hook said of it, if one named it.
    named: Conversation,
}

struct Contents {
    host: Host,
    modified: Time,
    conversation: Conversation,
    requests: Vec<Request>,
    unreadable: u64,
}

impl History {
    /// Reads the files that changed after a time.
    pub fn read(changed_after: Time) -> Self {
        let mut contents = read_all(&record_files(changed_after));
        remove_copies(&mut contents);
        let mut history = Self::default();
        let mut projects = HashMap::new();
        for file in contents {
            history.unreadable += file.unreadable;
            let project = file.conversation.cwd.clone().map(|cwd| {
                let project = projects
                    .entry(cwd)
                    .or_insert_with_key(|cwd| project_of(cwd));
                project.clone()
            });
            history.add_file(file, project);
        }
        history
    }

    /// A file can also hold the requests of the agents that its conversation started.
    fn add_file(&mut self, file: Contents, project: Option<String>) {
        let mut own = file.requests;
        let mut by_agent = BTreeMap::<Option<String>, Vec<Request>>::new();
        let is_of_other = |request: &mut Request| is_nested(request, &file.conversation);
        for request in own.extract_if(.., is_of_other) {
            by_agent
                .entry(request.agent.clone())
                .or_default()
                .push(request);
        }
        by_agent.insert(file.conversation.agent.clone(), own);

        for (agent, requests) in by_agent {
            let mut conversation = file.conversation.clone();
            if agent != conversation.agent {
                conversation.agent = agent;
                conversation.agent_type = None;
            }
            if !requests.is_empty() {
                let key = (conversation.session.clone(), conversation.agent.clone());
                self.recorded
                    .entry(key)
                    .or_default()
                    .push(self.sources.len());
            }
            self.sources.push(Source {
                host: file.host.name.to_owned(),
                conversation,
                project: project.clone(),
                requests,
            });
        }
    }

    /// The journal knows an agent's type and workflow. Its tokens count only if the agent's own records are gone.
    pub fn add_finished_agent(&mut self, entry: &Entry) {
        let key = (entry.session.clone(), entry.agent.clone());
        if entry.agent.is_some() && !self.recorded.contains_key(&key) {
            self.adopt_worker(entry);
        }
        if entry.agent.is_some()
            && let Some(places) = self.recorded.get(&key)
        {
            for &place in places {
                let conversation = &mut self.sources[place].conversation;
                conversation.agent_type.get_or_insert(entry.subject.clone());
                if conversation.workflow.is_none() {
                    conversation.workflow.clone_from(&entry.workflow);
                }
            }
            return;
        }
        let nameless = format!("entry {}", self.sources.len());
        self.sources.push(Source {
            host: entry.host.as_deref().unwrap_or(UNKNOWN).to_owned(),
            conversation: Conversation {
                session: entry.session.clone(),
                cwd: None,
                agent: Some(entry.agent.clone().unwrap_or(nameless)),
                agent_type: Some(entry.subject.clone()),
                workflow: entry.workflow.clone(),
            },
            project: entry.project.clone(),
            requests: vec![Request {
                time: entry.time,
                model: entry.model.as_deref().unwrap_or(UNKNOWN).to_owned(),
                usage: entry.usage.unwrap_or_default(),
                ..Request::default()
            }],
        });
    }

    /// A worker of `gate run` is a whole session to its host, and an agent of its loop to gate.
    fn adopt_worker(&mut self, entry: &Entry) {
        if !entry.subject.starts_with("worker:") && !entry.subject.starts_with("verifier:") {
            return;
        }
        let session = entry
            .detail
            .clone()
            .or_else(|| self.session_with_usage_of(entry));
        if session.is_none() {
            return;
        }
        let Some(places) = self.recorded.remove(&(session, None)) else {
            return;
        };
        for &place in &places {
            let conversation = &mut self.sources[place].conversation;
            conversation.session.clone_from(&entry.session);
            conversation.agent.clone_from(&entry.agent);
        }
        self.recorded
            .insert((entry.session.clone(), entry.agent.clone()), places);
    }

    /// gate 0.1.0 did not journal a worker's session, so its tokens have to tell.
    fn session_with_usage_of(&self, entry: &Entry) -> Option<String> {
        for source in &self.sources {
            if source.conversation.agent.is_some() || source.project != entry.project {
                continue;
            }
            let mut usage = Usage::default();
            for request in &source.requests {
                if entry.model.is_none() || entry.model.as_ref() == Some(&request.model) {
                    usage += request.usage;
                }
            }
            if entry.usage == Some(usage) {
                return source.conversation.session.clone();
            }
        }
        None
    }
}

/// The top of the main worktree of the repository that holds a folder, or else the folder.
pub fn project_of(folder: &Path) -> String {
    let folder = paths::real(folder);
    let top = match Repo::around(&folder) {
        Some(repo) => repo.main_root().unwrap_or(&repo.root).to_owned(),
        None => folder,
    };
    top.to_string_lossy().into_owned()
}

/// The files in the hosts' folders, and any other that a hook named.
fn record_files(changed_after: Time) -> Vec<RecordFile> {
    let mut found = BTreeMap::new();
    for &host in Host::ALL {
        for path in host.usage.files_in(&host.records_folder(), changed_after) {
            found.insert(path, (host, Conversation::default()));
        }
    }
    for cursor in Cursor::all() {
        if let Some(host) = Host::named(&cursor.host)
            && files::modified(&cursor.file) >= Some(changed_after)
        {
            found.insert(cursor.file, (host, cursor.owner));
        }
    }
    let mut files = Vec::new();
    for (path, (host, named)) in found {
        files.push(RecordFile { host, path, named });
    }
    files
}

/// Reads on every core. Gives the oldest file first, since an original is older than its copies.
fn read_all(files: &[RecordFile]) -> Vec<Contents> {
    let next = AtomicUsize::new(0);
    let done = Mutex::new(Vec::new());
    let work = || {
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(file) = files.get(number) else {
                return;
            };
            let contents = read_one(file);
            if let Ok(mut done) = done.lock() {
                done.push((number, contents));
            }
        }
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        for _ in 1..cores.min(files.len()) {
            // Where no thread can be had, this one does all the work.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let mut done = done.into_inner().unwrap_or_default();
    done.sort_by_key(|(number, contents)| (contents.modified, *number));
    done.into_iter().map(|(_, contents)| contents).collect()
}

fn read_one(file: &RecordFile) -> Contents {
    let mut contents = Contents {
        host: file.host,
        modified: Time::default(),
        conversation: Conversation::default(),
        requests: Vec::new(),
        unreadable: 0,
    };
    match file.host.usage.read(&file.path, Position::default()) {
        Ok(reading) => {
            contents.modified = reading.modified;
            contents.conversation = reading.position.conversation;
            contents.requests = reading.requests;
            contents.requests.shrink_to_fit();
            contents.unreadable = reading.unreadable;
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(_) => contents.unreadable = 1,
    }
    (file.host.usage.identify)(&file.path, &mut contents.conversation);

    // The journal goes by a hook's ids, so those win.
    let own = contents.conversation;
    let named = file.named.clone();
    contents.conversation = Conversation {
        session: named.session.or(own.session),
        agent: named.agent.or(own.agent),
        cwd: own.cwd.or(named.cwd),
        agent_type: own.agent_type.or(named.agent_type),
        workflow: own.workflow,
    };
    contents
}

fn is_nested(request: &Request, file: &Conversation) -> bool {
    request.agent.is_some() && file.agent.is_none()
}

/// Keeps one record of each request: the one with the most tokens, and of equal ones the original.
fn remove_copies(contents: &mut [Contents]) {
    let count = contents.iter().map(|file| file.requests.len()).sum();
    let mut best = HashMap::with_capacity(count);
    let mut keep = vec![true; count];
    let mut place = 0;
    for file in &*contents {
        for request in &file.requests {
            let is_original = !request.is_inherited && !is_nested(request, &file.conversation);
            let rank = (request.usage.total(), is_original);
            match best.entry(request.id) {
                Slot::Vacant(slot) => {
                    slot.insert((rank, place));
                }
                Slot::Occupied(mut slot) if rank > slot.get().0 => {
                    let (_, replaced) = slot.insert((rank, place));
                    keep[replaced] = false;
                }
                Slot::Occupied(_) => keep[place] = false,
            }
            place += 1;
        }
    }
    let mut keep = keep.into_iter();
    for file in contents {
        file.requests.retain(|_| keep.next() == Some(true));
    }
}
