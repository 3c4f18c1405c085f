//! Spreads many small jobs over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};

const MAX_THREADS: usize = 8;
const MIN_JOBS_PER_THREAD: usize = 8;

/// Gives the results in the order of the jobs.
pub fn map<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    let wanted_threads = (jobs.len() / MIN_JOBS_PER_THREAD).min(MAX_THREADS);
    if wanted_threads < 2 {
        return jobs.iter().map(work).collect();
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let mut results = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(number) else {
                return results;
            };
            results.push((number, work(job)));
        }
    };
    let mut results = std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for _ in 1..wanted_threads.min(cores) {
            // If no thread can be started, this one does all the work.
            threads.extend(std::thread::Builder::new().spawn_scoped(scope, take_jobs));
        }
        let mut results = take_jobs();
        for thread in threads {
            match thread.join() {
                Ok(more) => results.extend(more),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        results
    });
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
