//! What cmdlets do. Teaching gate another is adding a row.

mod files;
mod listing;
mod processes;
mod row;

use super::session::Cmdlet;

/// The cmdlet with this name or alias, which is in lower case.
pub fn find(name: &str) -> Option<&'static Cmdlet> {
    for cmdlet in [files::CMDLETS, listing::CMDLETS, processes::CMDLETS]
        .into_iter()
        .flatten()
    {
        if cmdlet
            .names
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(name))
        {
            return Some(cmdlet);
        }
    }
    None
}
