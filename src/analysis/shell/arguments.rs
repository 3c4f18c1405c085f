//! Splits a program's words into options and operands, the way `getopt_long` does.
//!
//! Options are named in space-separated lists such as `"-f --force"`. Letters in brackets may be left out, for programs
//! that accept abbreviations: `--no-veri[fy]`.

#[derive(Debug, Clone, Copy, Default)]
pub struct Grammar {
    /// Options that take a value, attached or in the next word.
    pub valued: &'static str,
    /// Options that take the next two words, as in `jq --arg name value`. The second is their value.
    pub paired: &'static str,
    /// Short options that take a value only if it is attached, as in `sed -i.bak`.
    pub attached: &'static str,
    /// Whether the first operand ends the options, because it starts another command.
    pub stops_at_operand: bool,
}

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    options: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands come before `--`, if it is there.
    pub separator: Option<usize>,
}

impl Grammar {
    pub const fn valued(valued: &'static str) -> Self {
        Self {
            valued,
            paired: "",
            attached: "",
            stops_at_operand: false,
        }
    }

    /// For a program whose first operand starts another command.
    pub const fn options_first(valued: &'static str) -> Self {
        Self {
            stops_at_operand: true,
            ..Self::valued(valued)
        }
    }

    pub fn parse<'a>(&self, words: &'a [impl AsRef<str>]) -> Arguments<'a> {
        let mut parsed = Arguments::default();
        let mut words = words.iter().map(AsRef::as_ref);
        while let Some(word) = words.next() {
            if word == "--" {
                parsed.separator = Some(parsed.operands.len());
                break;
            } else if !word.starts_with('-') || word == "-" {
                parsed.operands.push(word);
                if self.stops_at_operand {
                    break;
                }
            } else if is_listed(self.paired, word) {
                parsed.options.push((word.into(), words.nth(1)));
            } else if is_listed(self.valued, word) {
                parsed.options.push((word.into(), words.next()));
            } else if !word.starts_with("--") {
                self.parse_letters(word, &mut words, &mut parsed);
            } else if let Some((name, value)) = word.split_once('=') {
                parsed.options.push((name.into(), Some(value)));
            } else {
                parsed.options.push((word.into(), None));
            }
        }
        parsed.operands.extend(words);
        parsed
    }

    /// Reads a group of short options, such as `-rf` or `-ofile`.
    fn parse_letters<'a>(
        &self,
        group: &'a str,
        words: &mut impl Iterator<Item = &'a str>,
        parsed: &mut Arguments<'a>,
    ) {
        for (index, letter) in group.char_indices().skip(1) {
            let name = format!("-{letter}");
            let rest = &group[index + letter.len_utf8()..];
            let is_valued = is_listed(self.valued, &name);
            if is_valued && rest.is_empty() {
                parsed.options.push((name, words.next()));
            } else if is_valued || is_listed(self.attached, &name) {
                parsed.options.push((name, Some(rest)));
                return;
            } else {
                parsed.options.push((name, None));
            }
        }
    }
}

impl<'a> Arguments<'a> {
    pub fn has(&self, names: &str) -> bool {
        self.spelling(names).is_some()
    }

    /// Whether every option that was given is one of these.
    pub fn has_only(&self, names: &str) -> bool {
        self.count(names) == self.options.len()
    }

    /// How often these options were given, as for `-uu`.
    pub fn count(&self, names: &str) -> usize {
        let options = self.options.iter();
        options.filter(|(name, _)| is_listed(names, name)).count()
    }

    /// Whether the program only prints its help or its version.
    pub fn asks_for_help(&self) -> bool {
        self.has("--help") || self.has("--version") && self.operands.is_empty()
    }

    /// The last of these options that was given.
    pub fn spelling(&self, names: &str) -> Option<&str> {
        self.options
            .iter()
            .rev()
            .map(|(name, _)| name.as_str())
            .find(|name| is_listed(names, name))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |(name, _)| is_listed(names, name))
            .filter_map(|(_, value)| *value)
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// The values of these options, or else the first operand, as for `grep -e` and `sed -e`.
    pub fn scripts(&self, names: &str) -> Vec<&'a str> {
        let mut scripts: Vec<&str> = self.values(names).collect();
        if scripts.is_empty() {
            scripts.extend(self.operands.first());
        }
        scripts
    }

    /// The operand at `index`, or nothing.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    pub fn operands_from(&self, index: usize) -> &[&'a str] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The operands, or `default` alone if there are none.
    pub fn operands_or(&self, default: &'a str) -> Vec<&'a str> {
        if self.operands.is_empty() {
            vec![default]
        } else {
            self.operands.clone()
        }
    }
}

/// Whether `word` is in a space-separated list.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| is_spelling_of(entry, word))
}

fn is_spelling_of(entry: &str, word: &str) -> bool {
    if let Some(abbreviated) = entry.strip_suffix(']')
        && let Some((required, optional)) = abbreviated.split_once('[')
    {
        return match word.strip_prefix(required) {
            Some(rest) => optional.starts_with(rest),
            None => false,
        };
    }
    entry == word
}

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}
