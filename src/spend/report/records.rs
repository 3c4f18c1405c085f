//! Reads the hosts' files of usage records, and keeps one copy of each request.

use std::collections::hash_map::Entry as Slot;
use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::domain::time::Time;
use crate::domain::usage::Request;
use crate::hosts::Host;
use crate::hosts::usage::{Conversation, Position};
use crate::spend::cursor::Cursor;
use crate::sys::files;

struct RecordFile {
    host: Host,
    path: PathBuf,
    /// What a hook said of it, if one named it.
    named: Conversation,
}

pub struct Contents {
    pub host: Host,
    pub modified: Time,
    pub conversation: Conversation,
    pub requests: Vec<Request>,
    pub unreadable: u64,
}

/// The files that changed after a time, oldest first.
pub fn read(changed_after: Time) -> Vec<Contents> {
    let mut contents = read_all(&record_files(changed_after));
    remove_copies(&mut contents);
    contents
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

pub fn is_nested(request: &Request, file: &Conversation) -> bool {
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
