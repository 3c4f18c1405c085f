//! The wall clock.

use std::time::SystemTime;

use time::{OffsetDateTime, UtcOffset};

use crate::domain::time::Time;

pub fn now() -> Time {
    SystemTime::now().into()
}

/// The moment in the user's time zone, or in UTC where that is unknown.
pub fn local(time: Time) -> OffsetDateTime {
    let utc = OffsetDateTime::from(SystemTime::from(time));
    match UtcOffset::local_offset_at(utc) {
        Ok(offset) => utc.checked_to_offset(offset).unwrap_or(utc),
        Err(_) => utc,
    }
}

/// When the user's day began.
pub fn midnight() -> Time {
    let start = local(now()).replace_time(time::Time::MIDNIGHT);
    // The clocks may have changed since.
    let offset = local(SystemTime::from(start).into()).offset();
    SystemTime::from(start.replace_offset(offset)).into()
}

/// `2026-03-14 09:26:53`, in the user's time zone.
pub fn local_text(time: Time) -> String {
    let local = local(time);
    format!(
        "{} {:02}:{:02}:{:02}",
        local.date(),
        local.hour(),
        local.minute(),
        local.second()
    )
}
