//! Looks up, on this machine, each fact that a rule asks for. Nothing here changes anything.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::context::Context;
use super::spend;
use super::turn;
use super::world::Machine;
use crate::analysis::shell::{self, Analysis, World};
use crate::checks::gates::tool_call::Held;
use crate::domain::agent::AgentRecord;
use crate::domain::discard::{Discard, Ownership};
use crate::domain::grant::{Call, Grant};
use crate::domain::ledger::Ledger;
use crate::domain::limits::MAX_TEXT;
use crate::domain::model::{Child, ForkedSkill, Model};
use crate::domain::time::Time;
use crate::domain::tool_call::Edit;
use crate::domain::usage::Spending;
use crate::domain::verdict::Finding;
use crate::git::{Repo, index, pushes};
use crate::hosts::{self, Host};
use crate::rules::decision::Decision;
use crate::rules::facts::{DiskFacts, HostFacts, RunningLoop, StateFacts};
use crate::rules::policy::Policy;
use crate::rules::turn::Turn;
use crate::store::{grants, permits};
use crate::sys::trace::debug;
use crate::sys::{clock, env, files, paths};
use crate::undo;

/// Outside a repository a folder is walked, and it may be as large as a disk.
const MAX_WALKED_FILES: usize = 200_000;

impl Context<'_> {
    /// Decides, and changes nothing.
    pub fn decide(&self) -> Decision {
        self.policy.decide(self.event, self)
    }
}

impl DiskFacts for Context<'_> {
    fn real(&self, path: &Path) -> PathBuf {
        let real = paths::real_from(self.policy.real_cwd(), path);
        if real != path {
            debug!("fact: {} leads to {}", path.display(), real.display());
        }
        real
    }

    fn real_entry(&self, path: &Path) -> PathBuf {
        paths::real_entry(path)
    }

    fn expand_home(&self, path: &Path) -> PathBuf {
        env::expand_home(path.to_owned())
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        debug!("fact: the entries of {}", folder.display());
        files::entries(folder).collect()
    }

    fn unignored_files(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        debug!("fact: the files below {}", folder.display());
        if Repo::around(folder).is_some()
            && let Ok(files) = index::unignored_files(folder)
        {
            return Some(files.iter().map(|file| folder.join(file)).collect());
        }
        let walk = ignore::WalkBuilder::new(folder)
            .hidden(false)
            .require_git(false)
            .build();
        let mut files = Vec::new();
        for entry in walk.flatten() {
            if files.len() == MAX_WALKED_FILES {
                return None;
            }
            files.push(entry.into_path());
        }
        Some(files)
    }

    fn beginning(&self, file: &Path, limit: usize) -> String {
        Machine.text(file, limit).unwrap_or_default()
    }

    fn pushed_branch(&self, folder: &Path) -> Option<String> {
        pushes::destination(&Repo::around(folder)?).ok()?
    }

    fn default_branches(&self, folder: &Path) -> Vec<String> {
        match Repo::around(folder) {
            Some(repo) => pushes::default_branches(&repo).unwrap_or_default(),
            None => Vec::new(),
        }
    }

    fn script(&self, file: &Path) -> Result<String, String> {
        debug!("fact: the script {}", file.display());
        match files::read_text(file, MAX_TEXT) {
            Ok(Some(text)) => Ok(text),
            Ok(None) => Err(format!("{} does not exist", file.display())),
            Err(error) => Err(format!("{error:#}")),
        }
    }

    /// An event has one command at most.
    fn analyse(&self, command: &str) -> Rc<Analysis> {
        let analysis = self.analysis.get_or_init(|| {
            let analysis = if self.event.is_powershell {
                shell::analyse_powershell(command, &self.event.cwd, &Machine)
            } else {
                shell::analyse(command, &self.event.cwd, &Machine)
            };
            debug!(
                "fact: the command has {} simple commands and {} effects; read-only: {}",
                analysis.commands.len(),
                analysis.effects.len(),
                analysis.is_read_only
            );
            Rc::new(analysis)
        });
        Rc::clone(analysis)
    }

    fn work_at_risk(&self, discard: &Discard) -> Result<Option<String>, String> {
        let mut losses = self.losses.borrow_mut();
        if let Some((_, loss)) = losses.iter().find(|(known, _)| known == discard) {
            return Ok(Some(loss.to_string()));
        }
        let loss = undo::at_risk(discard).map_err(|error| error.root_cause().to_string())?;
        debug!(
            "fact: a discard in {} loses work: {}",
            discard.dir.display(),
            loss.is_some()
        );
        let Some(loss) = loss else {
            return Ok(None);
        };
        let words = loss.to_string();
        losses.push((discard.clone(), loss));
        Ok(Some(words))
    }

    fn unhooked_commits(&self, analysis: &Analysis) -> Vec<Finding> {
        let hooks_are_off = self.event.can.turns_git_hooks_off;
        let held = self
            .held
            .get_or_init(|| Held::of(analysis, &self.event.cwd, hooks_are_off));
        debug!(
            "fact: {} objections to unhooked commits",
            held.findings.len()
        );
        held.findings.clone()
    }

    fn ownership(&self, discard: &Discard) -> Ownership {
        let losses = self.losses.borrow();
        let ownership = match losses.iter().find(|(known, _)| known == discard) {
            Some((_, loss)) => undo::calls::ownership(loss, &self.event.session),
            None => Ownership::Person,
        };
        debug!("fact: whose work that is: {ownership:?}");
        ownership
    }

    fn file_too_large_to_save(&self, path: &Path) -> Option<PathBuf> {
        let config = self.policy.config();
        if !config.takes_checkpoints() {
            return None;
        }
        undo::too_large_to_save(self.policy.root(), path, undo::Limits::of(config))
    }

    fn holds_saved_files(&self, path: &Path) -> bool {
        undo::holds_saved_files(path)
    }

    fn is_routine_change(&self, file: &Path) -> bool {
        let Some(observed) = &self.observed else {
            return false;
        };
        observed.is_routine(file, self.policy.paths(file).protection(file))
    }

    fn observed_texts(&self, file: &Path) -> Option<(String, String)> {
        self.observed.as_ref()?.texts(file)
    }

    fn any_edited(&self, files: &[PathBuf]) -> bool {
        debug!("fact: whether any of {} files is edited", files.len());
        match self.policy.repo() {
            // What cannot be measured must not pass for unchanged.
            Some(repo) => undo::any_edited(repo, files).unwrap_or(true),
            None => false,
        }
    }
}

impl HostFacts for Context<'_> {
    fn caller_model(&self) -> Option<String> {
        let model = self.caller_model.get_or_init(|| {
            let mut model = self.event.model.clone();
            if model.is_none() {
                model = self.host.adapter.recorded_model(self.event);
            }
            debug!("fact: the caller's model is {model:?}");
            model
        });
        model.clone()
    }

    fn caller_depth(&self) -> Option<u64> {
        let depth = self.host.adapter.recorded_depth(self.event);
        debug!("fact: the caller's depth is {depth:?}");
        depth
    }

    fn default_agent_type(&self) -> &str {
        self.host.default_agent_type
    }

    fn child_model(&self, child: Child<'_>) -> Option<Model> {
        let model = self
            .host
            .adapter
            .child_model(self.event, child, &|| self.caller_model());
        debug!("fact: agent {:?} would run on {model:?}", child.agent_type);
        model
    }

    fn can_set_model(&self, model: &str) -> bool {
        self.host.adapter.can_set_model(self.event, model)
    }

    fn cli_model(&self, program: &str, model: &str) -> String {
        match Host::named(program) {
            Some(host) => host.adapter.resolve_model(model),
            None => model.to_owned(),
        }
    }

    fn forked_skill(&self, name: &str) -> Option<ForkedSkill> {
        let skill = self.host.adapter.forked_skill(&self.event.cwd, name);
        debug!("fact: skill {name} runs as an agent: {}", skill.is_some());
        skill
    }

    fn saved_workflows(&self, name: &str) -> Vec<PathBuf> {
        let files = self.host.adapter.saved_workflows(&self.event.cwd, name);
        debug!("fact: workflow {name} is saved as {files:?}");
        files
    }

    fn has_module(&self) -> bool {
        self.host.adapter.has_module(self.event)
    }

    fn is_in_workflow_run(&self, run: &str) -> bool {
        self.host.adapter.is_in_workflow_run(self.event, run)
    }

    fn keeps_hooks(&self, edit: &Edit) -> bool {
        let keeps_hooks = hosts::settings::keeps_hooks(edit);
        debug!("fact: the edit leaves the hooks alone: {keeps_hooks}");
        keeps_hooks
    }

    fn unhooking_variables(&self) -> Vec<&'static str> {
        hosts::settings::unhooking_variables()
    }

    fn key_that_drops_gate(&self, changed: &Path) -> Option<(String, PathBuf)> {
        let key = self.host.adapter.key_that_drops_gate(self.event, changed);
        debug!("fact: the key that turns gate off is {key:?}");
        key
    }
}

impl StateFacts for Context<'_> {
    fn now(&self) -> Time {
        clock::now()
    }

    fn call(&self) -> Option<Call> {
        self.known_call().cloned()
    }

    fn ledger(&self) -> Ledger {
        self.ledger_copy().ledger.clone()
    }

    fn agent(&self, id: &str) -> Option<AgentRecord> {
        debug!("fact: the record of agent {id}");
        self.session().agent(id)
    }

    /// The meter keeps what it has read, as a cache does.
    fn spending(&self) -> Spending {
        spend::spending(self)
    }

    fn grants(&self) -> Vec<Grant> {
        if !self.can_spend {
            return Vec::new();
        }
        let grants = grants::load().unwrap_or_else(|error| {
            self.warn(format!("gate: {error:#}"));
            Vec::new()
        });
        debug!("fact: {} grants", grants.len());
        grants
    }

    fn was_stopped(&self, command: &str) -> bool {
        self.session().stopped(command).is_set()
    }

    fn approval(&self) -> Option<String> {
        let key = self.approval_key()?;
        let admits = self.can_spend && key.admits(self.call_with_id());
        debug!("fact: this call is approved: {admits}");
        if !admits {
            return None;
        }
        Some(key.id().to_owned())
    }

    fn is_turn_open(&self) -> bool {
        turn::is_open(self)
    }

    fn turn(&self) -> Turn {
        let turn = turn::turn(self);
        debug!(
            "fact: the turn leaves {} checks to pass",
            turn.unchecked.len()
        );
        turn
    }

    fn weakened_tests(&self) -> Vec<String> {
        turn::weakened_tests(self)
    }

    fn was_permitted(&self, file: &Path) -> bool {
        permits::covers(file)
    }

    fn running_loop(&self) -> Option<&dyn RunningLoop> {
        Some(self.session_loop()?)
    }
}
