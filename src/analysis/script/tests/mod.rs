//! The analysis, tested through `analyse`.

mod cases;
mod counts;
mod generated;
mod limits;
mod outline;
