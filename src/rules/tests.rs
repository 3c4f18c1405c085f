//! `decide`, on made-up facts and with no disk.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::budget::Budget;
use super::commands::removal::DeletionRoots;
use super::commit::CommitPolicy;
use super::decide;
use super::decision::{Action, Decision};
use super::facts::{DiskFacts, HostFacts, StateFacts};
use super::launch::{LaunchPolicy, OnHeavy};
use super::packs::Spec;
use super::paths::{GATE_NAMES, PathPolicy, Zone};
use super::policy::Policy;
use crate::analysis::shell::{Analysis, imaginary};
use crate::domain::change::{Change, FileChange};
use crate::domain::event::{Commit, Event, Kind};
use crate::domain::grant::Grant;
use crate::domain::ledger::Ledger;
use crate::domain::model::{Child, Model, ModelPattern, Origin};
use crate::domain::patterns::PathPatterns;
use crate::domain::rule::{self, Rule};
use crate::domain::secrets::SECRETS;
use crate::domain::tool_call::{Edit, Request, ToolCall};
use crate::domain::verdict::Verdict;

const ROOT: &str = "/app";

/// A project at `/app` that forbids `locked.txt`.
pub struct World {
    disabled: Vec<Rule>,
    grants: Vec<Grant>,
    approval: Option<String>,
    ledger: Ledger,
    launches: LaunchPolicy,
    secrets: [Zone; 1],
    roots: DeletionRoots,
    commits: CommitPolicy,
}

fn zone(patterns: &[&str]) -> Zone {
    Zone {
        root: ROOT.into(),
        patterns: PathPatterns::new(patterns),
    }
}

impl Default for World {
    fn default() -> Self {
        Self {
            disabled: Vec::new(),
            grants: Vec::new(),
            approval: None,
            ledger: Ledger::default(),
            launches: LaunchPolicy {
                heavy: vec![ModelPattern::words("opus")],
                light: ModelPattern::words("sonnet"),
                lightest: ModelPattern::words("haiku"),
                aliases: Vec::new(),
                allow: Vec::new(),
                on_heavy: OnHeavy::Deny,
                downgrade_to: "sonnet".to_owned(),
                budget: Budget::default(),
            },
            secrets: [zone(SECRETS)],
            roots: DeletionRoots {
                root: ROOT.into(),
                ..DeletionRoots::default()
            },
            commits: CommitPolicy::default(),
        }
    }
}

impl World {
    fn with_grant(pattern: &str) -> Self {
        let grant = Grant {
            id: "the grant".to_owned(),
            pattern: pattern.to_owned(),
            remaining: 1,
            expires_at: 1e12,
            ..Grant::default()
        };
        Self {
            grants: vec![grant],
            ..Self::default()
        }
    }

    fn decide(&self, kind: Kind) -> Decision {
        let mut event = Event::new(kind, ROOT.into());
        event.can_ask = true;
        decide(&event, self, self)
    }
}

impl DiskFacts for World {
    fn analyse(&self, command: &str) -> Rc<Analysis> {
        Rc::new(imaginary::analysed(command))
    }
}

impl HostFacts for World {
    fn child_model(&self, child: Child<'_>) -> Option<Model> {
        match child.model {
            Some(pin) => Some(Model::new(pin, Origin::Call)),
            None => Some(Model::new("opus", Origin::Inherited)),
        }
    }
}

impl StateFacts for World {
    fn ledger(&self) -> Ledger {
        self.ledger.clone()
    }

    fn grants(&self) -> Vec<Grant> {
        self.grants.clone()
    }

    fn approval(&self) -> Option<String> {
        self.approval.clone()
    }
}

impl Policy for World {
    fn is_on(&self, rule: Rule) -> bool {
        !self.disabled.contains(&rule)
    }

    fn root(&self) -> &Path {
        Path::new(ROOT)
    }

    fn launches(&self) -> &LaunchPolicy {
        &self.launches
    }

    fn paths(&self, _path: &Path) -> Rc<PathPolicy> {
        Rc::new(PathPolicy {
            root: ROOT.into(),
            protected_names: GATE_NAMES.to_vec(),
            forbidden: vec![zone(&["locked.txt"])],
            ..PathPolicy::default()
        })
    }

    fn secrets(&self) -> &[Zone] {
        &self.secrets
    }

    fn deletion_roots(&self) -> &DeletionRoots {
        &self.roots
    }

    fn team_rules(&self) -> Vec<&Spec> {
        Vec::new()
    }

    fn checks_at_stop(&self) -> bool {
        false
    }

    fn commits(&self) -> &CommitPolicy {
        &self.commits
    }
}

fn shell(command: &str) -> Kind {
    Kind::Tool(ToolCall::Shell(command.to_owned()))
}

fn edit(file: &str) -> Kind {
    Kind::Tool(ToolCall::Edit(vec![Edit::of(Path::new(ROOT).join(file))]))
}

fn launch(model: Option<&str>) -> Kind {
    Kind::Tool(ToolCall::Launch(Request::Agent {
        agent_type: None,
        model: model.map(String::from),
        tier: None,
        prompt: String::new(),
    }))
}

fn commit_of(file: &str) -> Kind {
    let file = FileChange {
        path: PathBuf::from(file),
        ..FileChange::default()
    };
    Kind::Commit(Box::new(Commit {
        change: Change { files: vec![file] },
        ..Commit::default()
    }))
}

fn rules_of(decision: &Decision) -> Vec<Rule> {
    decision
        .findings
        .iter()
        .map(|finding| finding.rule)
        .collect()
}

#[test]
fn ordinary_work_passes_with_no_findings() {
    for kind in [shell("ls"), edit("notes.md"), commit_of("notes.md")] {
        let decision = World::default().decide(kind);
        assert_eq!(
            (decision.verdict, decision.findings),
            (Verdict::Pass, Vec::new())
        );
    }
}

#[test]
fn one_path_policy_serves_edits_commands_and_commits() {
    for kind in [
        edit("locked.txt"),
        shell("echo x > locked.txt"),
        commit_of("locked.txt"),
    ] {
        let decision = World::default().decide(kind);
        assert_eq!(rules_of(&decision), [rule::FORBIDDEN_PATH]);
        assert_eq!(decision.verdict, Verdict::Deny);
    }
}

#[test]
fn the_strictest_finding_wins_and_comes_first() {
    let world = World::default();
    assert_eq!(world.decide(shell("cat .env")).verdict, Verdict::Ask);
    let decision = world.decide(shell("cat .env > locked.txt"));
    assert_eq!(
        rules_of(&decision),
        [rule::FORBIDDEN_PATH, rule::SECRET_READ]
    );
    assert_eq!(decision.verdict, Verdict::Deny);
}

#[test]
fn a_question_that_nobody_can_answer_is_a_denial() {
    let world = World::default();
    let event = Event::new(shell("cat .env"), ROOT.into());
    assert_eq!(decide(&event, &world, &world).verdict, Verdict::Deny);
}

#[test]
fn a_disabled_rule_lets_its_call_pass_and_hides_no_other_rule() {
    let mut world = World {
        disabled: vec![rule::HEAVY_MODEL, rule::FORBIDDEN_PATH, rule::BUDGET_TOKENS],
        ..World::default()
    };
    for kind in [
        launch(Some("opus")),
        edit("locked.txt"),
        commit_of("locked.txt"),
    ] {
        assert_eq!(world.decide(kind).verdict, Verdict::Pass);
    }
    world.launches.budget.tokens = super::budget::Cap::AtMost(0);
    world.launches.budget.agents = super::budget::Cap::AtMost(0);
    assert_eq!(
        rules_of(&world.decide(launch(Some("opus")))),
        [rule::BUDGET_AGENTS]
    );
}

#[test]
fn a_grant_lifts_a_finding_and_costs_one_use() {
    let decision = World::with_grant("edit:locked.txt").decide(edit("locked.txt"));
    assert_eq!(decision.verdict, Verdict::Pass);
    assert_eq!(decision.admitted_by.as_deref(), Some("the grant"));
    assert_eq!(decision.costs.grants.len(), 1);
    assert!(
        decision
            .actions
            .contains(&Action::Permit("/app/locked.txt".into()))
    );
}

#[test]
fn a_refused_call_costs_nothing() {
    let world = World::with_grant("edit:locked.txt");
    let decision = world.decide(shell("echo x > locked.txt; pilot -p hi --model opus"));
    assert_eq!(rules_of(&decision), [rule::HEAVY_MODEL]);
    assert!(decision.costs.grants.is_empty() && decision.costs.ledger.is_none());
    assert!(
        !decision
            .actions
            .iter()
            .any(|action| matches!(action, Action::Permit(_)))
    );
}

#[test]
fn an_approval_lifts_all_but_what_is_for_people_only() {
    let world = World {
        approval: Some("3fa9c21b".to_owned()),
        ..World::default()
    };
    let approved = world.decide(shell("sudo tee locked.txt"));
    assert_eq!(
        (approved.verdict, approved.costs.approval),
        (Verdict::Pass, true)
    );
    let refused = world.decide(shell("gate grant agent"));
    assert_eq!(
        (refused.verdict, refused.costs.approval),
        (Verdict::Deny, false)
    );
}

#[test]
fn each_launch_goes_into_the_ledger_until_the_budget_is_spent() {
    let mut world = World::default();
    for _ in 0..4 {
        world.ledger = world
            .decide(launch(None))
            .costs
            .ledger
            .expect("it is counted");
    }
    let fifth = world.decide(launch(None));
    assert_eq!(rules_of(&fifth), [rule::BUDGET_HEAVY_AGENTS]);
    assert_eq!(fifth.costs.ledger, None);
}
