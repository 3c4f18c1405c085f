//! Every request that the hosts still have a record of, each once, and the journal's totals for agents that they do not.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::records::{self, Contents, is_nested};
use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage};
use crate::git::Repo;
use crate::hosts::usage::Conversation;
use crate::store::journal::Entry;
use crate::sys::paths;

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

impl History {
    /// Reads the files that changed after a time.
    pub fn read(changed_after: Time) -> Self {
        let mut history = Self::default();
        let mut projects = HashMap::new();
        for file in records::read(changed_after) {
            history.unreadable += file.unreadable;
            let mut project = None;
            if let Some(cwd) = &file.conversation.cwd {
                let known = projects.entry(cwd.clone());
                project = Some(known.or_insert_with(|| project_of(cwd)).clone());
            }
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
