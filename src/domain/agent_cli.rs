//! How an agent's command-line client is started, as far as the shell guard needs to know.

/// Each `&str` list is space-separated. Start a new one from [`AgentCli::BLANK`].
#[derive(Debug)]
pub struct AgentCli {
    /// The host's name, under which its launches are counted.
    pub name: &'static str,
    /// What the program is called, also as a package for `npx`.
    pub programs: &'static str,
    /// The flags that take a value, those of subcommands included.
    pub valued_flags: &'static str,
    /// With one of these flags it prints something and exits.
    pub info_flags: &'static str,
    /// With one of these flags the first operand is a prompt, never a subcommand.
    pub prompt_flags: &'static str,
    /// The subcommands that start no agent.
    pub housekeeping: &'static str,
    /// The subcommands, and theirs, that run the command which follows them.
    pub wrappers: &'static str,
    pub model_flags: &'static str,
    pub model_variables: &'static str,
    /// The key of the setting that names the model.
    pub model_setting: &'static str,
    /// Flags whose value is settings as JSON, or the path of a JSON file.
    pub json_flags: &'static str,
    /// Flags whose value is one setting, as `dotted.key=value` in TOML.
    pub toml_flags: &'static str,
    /// A flag that switches a feature off, and the settings table that holds features.
    pub disable_flag: Option<(&'static str, &'static str)>,
    pub hooks_off: HooksOff,
    /// The subcommands that remove gate or switch it off. Each word is a list of globs, of which one must match.
    pub removals: &'static [&'static [&'static str]],
}

/// The ways to start a client without gate's hooks.
#[derive(Debug)]
pub struct HooksOff {
    pub flags: &'static str,
    /// A flag that takes a comma-separated list, and the item without which no hooks are loaded.
    pub list_without: Option<(&'static str, &'static str)>,
    /// Variables that do so when they are switched on.
    pub switches: &'static str,
    /// Variables that point the client at other settings, whatever their value.
    pub locations: &'static str,
    /// It also takes variables from a project's `.env`.
    pub loads_env_file: bool,
    /// A glob for a setting's dotted key, and the value that does so.
    pub settings: &'static [(&'static str, bool)],
}

/// gate's plugin, with or without its marketplace, as a word of [`AgentCli::removals`].
pub const GATE_PLUGIN: &str = "gate gate@*";

impl AgentCli {
    pub const BLANK: Self = Self {
        name: "",
        programs: "",
        valued_flags: "",
        info_flags: "",
        prompt_flags: "",
        housekeeping: "",
        wrappers: "",
        model_flags: "",
        model_variables: "",
        model_setting: "",
        json_flags: "",
        toml_flags: "",
        disable_flag: None,
        hooks_off: HooksOff::BLANK,
        removals: &[],
    };
}

impl HooksOff {
    pub const BLANK: Self = Self {
        flags: "",
        list_without: None,
        switches: "",
        locations: "",
        loads_env_file: false,
        settings: &[],
    };
}
