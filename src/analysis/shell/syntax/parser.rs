//! The limits that all parts of one parse share.

use crate::analysis::shell::limit::{Steps, Unreadable, deeper};

pub struct Parser<'a> {
    pub steps: &'a mut Steps,
    pub depth: usize,
}

impl Parser<'_> {
    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Unreadable>,
    ) -> Result<T, Unreadable> {
        self.depth = deeper(self.depth)?;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
