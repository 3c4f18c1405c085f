//! The meter and the prices, through `gate report`.
