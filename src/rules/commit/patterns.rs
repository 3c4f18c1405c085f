//! Finds a forbidden pattern in a line, whatever its case and spacing.

/// Text in lower case and without its blanks.
pub struct Squeezed {
    text: String,
    /// The offsets at which blanks parted two words, in order.
    gaps: Vec<usize>,
}

impl Squeezed {
    pub fn new(written: &str) -> Self {
        let mut text = String::new();
        let mut gaps = Vec::new();
        for piece in written.split_whitespace() {
            if text.ends_with(char::is_alphanumeric) && piece.starts_with(char::is_alphanumeric) {
                gaps.push(text.len());
            }
            text.extend(piece.chars().flat_map(char::to_lowercase));
        }
        Self { text, gaps }
    }

    /// Words run together only as wholes, so `# nosec` is in `# no sec` and not in `# no secrets`.
    pub fn contains(&self, pattern: &Self) -> bool {
        if pattern.text.is_empty() {
            return false;
        }
        for (start, found) in self.text.match_indices(&pattern.text) {
            let is_whole_words = self.is_word_edge(start) && self.is_word_edge(start + found.len());
            if is_whole_words || !self.joins_words(pattern, start) {
                return true;
            }
        }
        false
    }

    /// Whether the match at `start` spans a gap that the pattern does not have.
    fn joins_words(&self, pattern: &Self, start: usize) -> bool {
        let first_inside = self.gaps.partition_point(|&gap| gap <= start);
        for &gap in &self.gaps[first_inside..] {
            if gap >= start + pattern.text.len() {
                break;
            }
            if !pattern.gaps.contains(&(gap - start)) {
                return true;
            }
        }
        false
    }

    fn is_word_edge(&self, offset: usize) -> bool {
        let (before, after) = self.text.split_at(offset);
        let is_between_letters =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        !is_between_letters || self.gaps.binary_search(&offset).is_ok()
    }
}
