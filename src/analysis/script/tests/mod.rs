//! The analysis, tested through `analyze`.

mod cases;
mod counts;
mod generated;
mod limits;
mod outline;
