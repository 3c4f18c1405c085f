//! Turns one config file's text into settings. A mistake costs only its own key, and is always reported.

use toml::Spanned;
use toml::de::{DeValue, Error, ValueDeserializer};

use super::parsed::{Kind, Parsed};
use super::problem::line_at;
use super::schema::{keys_at, nearest};
use super::settings::{Owner, Settings};
use super::syntax;
use super::toml_file::with_unix_line_ends;
use super::tree::{self, Node, Reading, Step};
use crate::domain::patterns::likely_mistake;
use crate::rules::packs;

/// Each bad value costs another pass. After this many, one takes its whole table with it.
const MAX_PASSES: usize = 200;

/// A key that is this few edits from a known one is taken for a typo of it.
const MAX_TYPO_EDITS: usize = 2;

/// The tables whose arrays are lists of separate restrictions, unlike the words of a command.
const LIST_TABLES: [&str; 4] = ["files", "commands", "commit", "loop"];

pub fn parse(text: &str, owner: Owner) -> Parsed {
    let text = with_unix_line_ends(text);
    let mut parsed = read(&text, owner, Reading::Main);
    if !parsed.is_valid() {
        let alternative = read(&text, owner, Reading::Alternative);
        parsed.settings.tighten_with(alternative.settings);
    }
    parsed
}

fn read(text: &str, owner: Owner, reading: Reading) -> Parsed {
    let mut parsed = Parsed::default();
    let repaired;
    let (text, document) = match syntax::parse(text) {
        Ok(document) => (text, document),
        Err(error) => {
            let (line, cause) = syntax::describe(&error, text);
            parsed.report(Kind::Error, Some(line), cause);
            repaired = syntax::repair(text, reading);
            (repaired.as_str(), syntax::recover(&repaired, reading))
        }
    };
    let mut reader = Reader {
        text,
        document,
        reading,
        parsed,
    };
    reader.parsed.settings = reader.deserialize();
    reader.report_misplaced_keys(owner);
    reader.report_empty_rules();
    reader.report_unknown_rules();
    reader.report_doubtful_patterns();
    reader.report_bad_encoding();
    reader.parsed
}

struct Reader<'i> {
    text: &'i str,
    document: Node<'i>,
    reading: Reading,
    parsed: Parsed,
}

impl Reader<'_> {
    /// Mends the document until serde accepts it. A correct file takes one pass.
    fn deserialize(&mut self) -> Settings {
        let mut passes = 0;
        loop {
            passes += 1;
            let mut unknown_keys = Vec::new();
            let deserializer = ValueDeserializer::from(self.document.clone());
            let result = serde_ignored::deserialize(deserializer, |path| {
                unknown_keys.push(steps(&path));
            });
            let mut has_changed = false;
            for path in unknown_keys {
                has_changed |= self.resolve_unknown_key(&path);
            }
            if has_changed {
                continue;
            }
            match result {
                Ok(settings) => return settings,
                Err(error) => self.resolve_bad_value(&error, passes > MAX_PASSES),
            }
        }
    }

    /// Returns whether the key was changed to a known one.
    fn resolve_unknown_key(&mut self, path: &[Step]) -> bool {
        let Some((Step::Key(name), table)) = path.split_last() else {
            return false;
        };
        let nearest = nearest(name, keys_at::<Settings>(table));
        if let Some((0, known)) = nearest {
            return self.move_value(path, table, &[known]);
        }
        let may_guess = self.reading == Reading::Alternative;
        if let Some(home) = home_of(name) {
            let place = match home[..] {
                [table, _key] => format!("under [{table}]"),
                _ => "at the top level".to_owned(),
            };
            let cause = format!("unknown key `{name}` in this table; it belongs {place}");
            self.report_at(path, Kind::Typo, cause);
            return may_guess && self.move_value(path, &[], &home);
        }
        let Some((edits, known)) = nearest else {
            self.report_at(path, Kind::Typo, format!("unknown key `{name}`"));
            return false;
        };
        let cause = format!("unknown key `{name}`; the nearest is `{known}`");
        self.report_at(path, Kind::Typo, cause);
        may_guess && edits <= MAX_TYPO_EDITS && self.move_value(path, table, &[known])
    }

    /// Moves the value at `from` to `keys` inside `table`. Returns whether it was there to move.
    fn move_value(&mut self, from: &[Step], table: &[Step], keys: &[&'static str]) -> bool {
        let Some(value) = tree::remove(&mut self.document, from) else {
            return false;
        };
        let Some(table) = tree::get_mut(&mut self.document, table) else {
            return true;
        };
        for key in tree::merge(table, tree::nested(keys, value), self.reading) {
            let line = line_at(self.text, key.span().start);
            let cause = format!("`{}` is given twice", key.get_ref());
            self.parsed.report(Kind::Error, Some(line), cause);
        }
        true
    }

    fn resolve_bad_value(&mut self, error: &Error, is_out_of_passes: bool) {
        let span = error.span().unwrap_or_default();
        let mut path = tree::find(&self.document, &span).unwrap_or_default();
        self.report_at(&path, Kind::Error, error.message().trim().to_owned());

        let is_in_list_table = LIST_TABLES
            .iter()
            .any(|table| path.first() == Some(&Step::key(table)));
        if is_out_of_passes {
            path.truncate(1);
        } else if is_in_list_table
            && error.message().ends_with("expected a sequence")
            && let Some(value) = tree::get_mut(&mut self.document, &path)
        {
            // `forbidden = "a.txt"` can only mean a list of one.
            let list = DeValue::Array([value.clone()].into_iter().collect());
            *value = Spanned::new(span, list);
            return;
        } else if let [.., array, Step::Index(_)] = &path[..]
            && (!is_in_list_table || array.name() == Some("words"))
        {
            // A command without one of its words is another command.
            path.pop();
        }
        if tree::remove(&mut self.document, &path).is_none() {
            self.document = tree::empty_table();
        }
    }

    fn report_misplaced_keys(&mut self, owner: Owner) {
        let (keys, other_file) = owner.foreign_keys();
        for key in keys {
            let path: Vec<Step> = key.split('.').map(Step::key).collect();
            if tree::get(&self.document, &path).is_some() {
                let cause = format!("`{key}` counts only in {other_file}");
                self.report_at(&path, Kind::NoEffect, cause);
            }
        }
    }

    fn report_empty_rules(&mut self) {
        for index in 0..self.parsed.settings.commands.rules.len() {
            let rule = &self.parsed.settings.commands.rules[index];
            if rule.words.is_empty() && rule.commands.is_empty() {
                let path = [
                    Step::key("commands"),
                    Step::key("rules"),
                    Step::Index(index),
                ];
                self.report_at(
                    &path,
                    Kind::Error,
                    "a rule needs `commands` or `words`".to_owned(),
                );
            }
        }
    }

    fn report_unknown_rules(&mut self) {
        let settings = &self.parsed.settings;
        let lists = [
            ("files", settings.files.disable.clone()),
            ("commands", settings.commands.disable.clone()),
        ];
        if lists.iter().all(|(_, ids)| ids.is_empty()) {
            return;
        }
        let own_ids: Vec<String> = settings
            .commands
            .rules
            .iter()
            .filter_map(|rule| rule.id.clone())
            .collect();
        let mut known = packs::ids();
        known.extend(packs::names().collect::<Vec<_>>());
        known.extend(own_ids.iter().map(String::as_str));
        for (table, ids) in lists {
            for (index, id) in ids.iter().enumerate() {
                if known.iter().any(|known| known.eq_ignore_ascii_case(id)) {
                    continue;
                }
                let (_edits, nearest) = nearest(id, &known).unwrap_or_default();
                let path = [Step::key(table), Step::key("disable"), Step::Index(index)];
                let cause = format!("unknown rule `{id}`; the nearest is `{nearest}`");
                self.report_at(&path, Kind::NoEffect, cause);
            }
        }
    }

    fn report_doubtful_patterns(&mut self) {
        let files = self.parsed.settings.files.clone();
        for (key, patterns) in [("forbidden", files.forbidden), ("secret", files.secret)] {
            for (index, pattern) in patterns.iter().enumerate() {
                if let Some(mistake) = likely_mistake(pattern) {
                    let path = [Step::key("files"), Step::key(key), Step::Index(index)];
                    self.report_at(&path, Kind::Typo, format!("`{pattern}` {mistake}"));
                }
            }
        }
    }

    /// Bytes that are not UTF-8 were replaced on reading, so a name that had them matches nothing.
    fn report_bad_encoding(&mut self) {
        if self.text.is_ascii() {
            return;
        }
        for (index, line) in self.text.lines().enumerate() {
            let before_comment = line.split('#').next().unwrap_or(line);
            if before_comment.contains(char::REPLACEMENT_CHARACTER) {
                let cause = "this line is not UTF-8; save the file in that encoding".to_owned();
                self.parsed.report(Kind::Typo, Some(index + 1), cause);
            }
        }
    }

    fn report_at(&mut self, path: &[Step], kind: Kind, cause: String) {
        let value = tree::get(&self.document, path);
        let line = value.map(|value| line_at(self.text, value.span().start));
        self.parsed.report(kind, line, cause);
    }
}

/// Where a key that is in the wrong table belongs, if that is one place.
fn home_of(name: &str) -> Option<Vec<&'static str>> {
    let mut homes = Vec::new();
    for &top in keys_at::<Settings>(&[]) {
        if top.eq_ignore_ascii_case(name) {
            homes.push(vec![top]);
        }
        for &key in keys_at::<Settings>(&[Step::key(top)]) {
            if key.eq_ignore_ascii_case(name) {
                homes.push(vec![top, key]);
            }
        }
    }
    if homes.len() == 1 { homes.pop() } else { None }
}

fn steps(path: &serde_ignored::Path<'_>) -> Vec<Step> {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => Vec::new(),
        Map { parent, key } => [steps(parent), vec![Step::key(key)]].concat(),
        Seq { parent, index } => [steps(parent), vec![Step::Index(*index)]].concat(),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => steps(parent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Problem;

    fn problems(parsed: Parsed) -> Vec<Problem> {
        let mut problems = Vec::new();
        parsed.finish("config.toml".as_ref(), None, &mut problems);
        problems
    }

    const SAMPLE: &str = "on_heavy = \"deny\"\n[budget]\nagents = 3\n[files]\nforbidden = [\n  \"a.txt\",\n]\n\
        [[commands.rules]]\nwords = [\"deploy\", \"live\"]\naction = \"deny\"\n[checks.full]\ntest = { run = \"true\" }\n";

    #[test]
    fn damage_is_reported_and_never_costs_a_later_table() {
        let pieces = [
            "[", "]", "[[", "\"", "'", "=", ",", "{", "}", "\n", "“", "x", ".", "#", "5", "\\", "é",
        ];
        let guard = "\n[commit]\nforbidden_patterns = [\"TODO\"]\n";
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..500 {
            let mut chars: Vec<String> = SAMPLE.chars().map(String::from).collect();
            for _ in 0..random.usize(1..5) {
                let at = random.usize(..chars.len());
                chars[at] = pieces[random.usize(..pieces.len())].to_owned();
            }
            let text = chars.concat() + guard;
            let parsed = parse(&text, Owner::Project);
            assert_eq!(
                parsed.settings.commit.forbidden_patterns,
                ["TODO"],
                "{text}"
            );
            if syntax::parse(&text).is_err() {
                assert!(!parsed.is_valid() && !problems(parsed).is_empty(), "{text}");
            }
        }
    }

    #[test]
    fn the_file_that_init_config_writes_has_no_mistake() {
        let parsed = parse(include_str!("default.toml"), Owner::User);
        assert_eq!(problems(parsed), []);
    }
}
