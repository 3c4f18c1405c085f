//! What the last line of a worker's message asks for. None of it counts as evidence.

const MAX_TEXT_BYTES: usize = 200;
const MARKDOWN: [char; 2] = ['`', '*'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LastLine<'a> {
    Commit(&'a str),
    Skip(&'a str),
    Block(&'a str),
}

impl<'a> LastLine<'a> {
    pub fn of(message: &'a str) -> Option<Self> {
        let line = message
            .lines()
            .rfind(|line| line.contains(char::is_alphabetic))?
            .trim();
        let (keyword, mut text) = line.split_once(':')?;
        if line.starts_with(MARKDOWN) {
            text = text.trim_matches(['`', '*', ' ']);
        }
        let text = text.trim();
        if text.is_empty() {
            return None;
        }
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        match keyword.trim_matches(MARKDOWN) {
            "COMMIT" => Some(Self::Commit(text)),
            "SKIP" => Some(Self::Skip(text)),
            "BLOCK" => Some(Self::Block(text)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LastLine::{self, Block, Commit, Skip};

    #[test]
    fn only_the_last_line_counts() {
        for (message, expected) in [
            (
                "Done.\r\nCOMMIT: fix(a): use `b`\r\n",
                Some(Commit("fix(a): use `b`")),
            ),
            ("**COMMIT:** fix: a\n```\n", Some(Commit("fix: a"))),
            ("`SKIP: it is right`", Some(Skip("it is right"))),
            ("BLOCK: two rates", Some(Block("two rates"))),
            ("BLOCK: two rates\nwas my first thought", None),
            ("Blocked: no", None),
            ("COMMIT:", None),
        ] {
            assert_eq!(LastLine::of(message), expected, "{message}");
        }
    }
}
