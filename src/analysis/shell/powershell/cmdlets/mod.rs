//! What cmdlets do. Teaching gate another is adding a row.

mod files;
mod listing;
mod processes;
mod row;

use super::session::Cmdlet;

/// The cmdlet with this name or alias, which is in lower case.
pub fn find(name: &str) -> Option<&'static Cmdlet> {
    let families = [files::CMDLETS, listing::CMDLETS, processes::CMDLETS];
    families.into_iter().flatten().find(|cmdlet| {
        let mut names = cmdlet.names.split(' ');
        names.any(|known| known.eq_ignore_ascii_case(name))
    })
}
