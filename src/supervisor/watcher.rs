//! What happens when a supervisor dies. A small process outlives it, ends its workers and notes the time, so that
//! the next run can tell what they left from what a person has done since.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

use super::display::Display;
use crate::domain::exit::Exit;
use crate::domain::loops::Owner;
use crate::domain::marker;
use crate::loops::{Engine, LiveRun, Phase};
use crate::sys::repo::Repo;
use crate::sys::{env, files, group, stragglers};

/// The first argument of the copy that watches. It is not part of the interface.
pub const VERB: &str = "__watch-run";

/// A dead supervisor's process group is killed after a second.
const GROUP_GRACE: Duration = Duration::from_millis(1200);

/// It acts when dropped, as it does when the supervisor dies.
pub(super) struct Watcher(Child);

impl Watcher {
    pub fn start(repo: &Repo, run: &str) -> Result<Self> {
        let mut command = Command::new(env::this_program()?);
        command.args([VERB, run]).current_dir(&repo.root);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        group::lead(&mut command);
        command.spawn().map(Self).context("cannot start the process that watches over the workers")
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// The watcher's whole job. Only the supervisor holds its standard input open.
pub fn watch(run: &str) -> Exit {
    let _ = std::io::stdin().read(&mut [0]);
    stragglers::end(marker::RUN, run);
    let noted = Repo::here().and_then(|repo| files::write_state(&notice(&repo), run.as_bytes()));
    noted.map_or(Exit::Failed, |()| Exit::Fine)
}

/// Clears up after a run that did not end in good order, and gives its record if its loop is still open.
pub(super) fn recover(engine: &Engine, repo: &Repo, display: &Display) -> Result<Option<LiveRun>> {
    let Some(dead) = LiveRun::recorded(repo) else { return Ok(None) };
    stragglers::end(marker::RUN, &dead.id);
    std::thread::sleep(GROUP_GRACE);
    let last = engine.last_loop()?.map(|(last, _)| last);
    let is_left_open = last.is_some_and(|it| it.id == dead.loop_id && it.is_open() && it.owner == Owner::Supervisor);
    if is_left_open {
        display.line("The last run here was cut short; clearing up after it.");
        let is_noted = std::fs::read(notice(repo)).is_ok_and(|run| run == dead.id.as_bytes());
        // With no notice, as after a power cut, the worker had at most its time limit.
        let died = files::modified(&notice(repo)).filter(|_| is_noted).unwrap_or(dead.since + dead.timeout.0);
        engine.credit_person(dead.clone(), died)?;
        engine.take_stock()?;
        if dead.phase == Phase::Working {
            engine.start_over()?;
        }
    }
    LiveRun::remove(repo);
    Ok(is_left_open.then_some(dead))
}

fn notice(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.ended")
}
