//! The state machine as a whole.

use std::time::Duration;

use super::*;
use crate::domain::exit::Exit;
use crate::domain::time::Time;
use crate::rules::risk::Tier;

fn start() -> Time {
    Time::default()
}

pub fn evidence() -> Evidence {
    Evidence {
        iteration: 1,
        subject: "fix: a".into(),
        commit: None,
        files: vec!["a".into()],
        tier: Tier::S1,
        passed: vec!["test".into()],
        still_failing: Vec::new(),
        verifier: None,
        approved_by_human: false,
        weakened_tests: Vec::new(),
    }
}

fn with_targets(iterations: u32, paths: &[&str]) -> Loop {
    let limits = Limits {
        iterations,
        ..Limits::default()
    };
    let terms = Terms {
        goal: "g".into(),
        until: None,
        limits,
        commit: true,
        allow_test_changes: false,
    };
    let mut state = Loop::new("1".into(), terms, Owner::Session("s".into()), start());
    for path in paths {
        state.add(path, None).unwrap();
    }
    state.open(false, start()).unwrap();
    state
}

#[test]
fn success_on_the_last_iteration_is_success() {
    let mut state = with_targets(1, &["a"]);
    state.close_verified(evidence(), start());
    assert_eq!(
        state.at_stop(false, start()),
        AtStop::Continue(Step::Finish)
    );
    assert_eq!(state.goal_verdict("d", true), GoalVerdict::Awaited);
    assert_eq!(state.next_step(), Step::VerifyGoal);
    state.record_verdict("v", "d", "APPROVE", start()).unwrap();
    assert_eq!(state.goal_verdict("d", true), GoalVerdict::Approved);
    assert_eq!(state.finish(Vec::new(), start()), Ok(Exit::Fine));

    let mut state = with_targets(1, &["a", "b"]);
    state.close_verified(evidence(), start());
    assert_eq!(state.status, Status::Ended(Outcome::IterationLimit));
}

#[test]
fn paused_time_does_not_count_and_only_a_person_renews_a_limit() {
    let mut state = with_targets(5, &["a"]);
    let hour = Duration::from_hours(1);
    state.pause(start() + hour);
    state.resume(false, start() + hour * 9).unwrap();
    assert!(matches!(
        state.at_stop(false, start() + hour * 9),
        AtStop::Continue(_)
    ));
    assert_eq!(state.at_stop(true, start() + hour * 10), AtStop::Report);
    assert_eq!(state.status, Status::Ended(Outcome::TimeLimit));
    assert!(state.resume(false, start() + hour * 10).is_err());
    state.resume(true, start() + hour * 10).unwrap();
    assert!(!state.is_out_of_time(start() + hour * 11));
}

#[test]
fn queueing_and_skipping_one_path_over_and_over_is_not_progress() {
    let mut state = with_targets(5, &[]);
    for _ in 0..4 {
        state.add("a", None).unwrap();
        state.skip_waiting(None, "fine", start()).unwrap();
        state.at_stop(false, start());
    }
    assert_eq!(state.status, Status::Ended(Outcome::Stalled));
}

#[test]
fn a_verdict_counts_only_from_a_watched_non_author_on_the_same_diff() {
    let mut state = with_targets(5, &["a"]);
    state.saw_edit_by("author");
    for agent in ["author", "late", "stern", "kind"] {
        state.saw_verifier_start(agent, "d");
    }
    for (agent, diff) in [("unseen", "d"), ("author", "d"), ("late", "other")] {
        assert!(
            state
                .saw_verifier_stop(agent, diff, "APPROVE", start())
                .is_err(),
            "{agent}"
        );
    }
    assert_eq!(state.needs(Tier::S2, "d", true), Needs::Verifier);
    state
        .saw_verifier_stop("stern", "d", "REJECT", start())
        .unwrap();
    state
        .saw_verifier_stop("kind", "d", "APPROVE", start())
        .unwrap();
    assert_eq!(
        state.needs(Tier::S2, "d", true),
        Needs::Rework(vec!["REJECT".into()])
    );
}

#[test]
fn whatever_an_agent_does_the_loop_stays_bounded_and_honest() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut state = with_targets(4, &[]);
        let mut held_stops = 0;
        for _ in 0..200 {
            let path = ["a", "b", "c"][random.usize(..3)];
            match random.u8(..11) {
                0 => drop(state.add(path, None)),
                1 => drop(state.open(random.bool(), start())),
                2 if state.current.is_some() => state.close_verified(evidence(), start()),
                3 => state.close_undone(None, TargetState::Queued, start()),
                4 if state.current.is_some() && state.fail(vec!["e".into()], start()) == 0 => {
                    state.close_undone(
                        None,
                        TargetState::Parked(Parking::Failed { snapshot: None }),
                        start(),
                    );
                }
                5 => drop(state.skip_waiting(Some(path), "why", start())),
                6 => state.pause(start()),
                7 => drop(state.resume(false, start())),
                8 => drop(state.finish(
                    if random.bool() {
                        vec!["e".into()]
                    } else {
                        Vec::new()
                    },
                    start(),
                )),
                _ => {
                    held_stops +=
                        u32::from(matches!(state.at_stop(false, start()), AtStop::Continue(_)))
                }
            }
            let active = state
                .targets
                .iter()
                .filter(|target| target.state == TargetState::Active)
                .count();
            assert_eq!(active, usize::from(state.target().is_some()), "seed {seed}");
            assert!(state.iterations <= 4 && held_stops < 100, "seed {seed}");
            if state.status == Status::Ended(Outcome::GoalReached) {
                let is_closed =
                    |target: &Target| matches!(target.state.name(), "verified" | "skipped");
                assert!(
                    state.verified().count() > 0 && state.targets.iter().all(is_closed),
                    "seed {seed}"
                );
            }
        }
        assert_eq!(
            serde_json::from_str::<Loop>(&serde_json::to_string(&state).unwrap()).unwrap(),
            state
        );
    }
}
