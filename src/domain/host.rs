//! What a host lets gate do. Code outside `hosts` asks these, and never which host it is.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// A person can type `/gate:grant` and gate's other commands in the chat.
    pub chat_commands: bool,
    /// A command that a person typed arrives as an event of its own, which a model cannot cause.
    pub reports_typed_commands: bool,
    /// Only a person can submit a prompt. Elsewhere a model can schedule one.
    pub only_people_prompt: bool,
    /// Every payload about a tool call has the call's id.
    pub call_ids: bool,
    /// Hooks see a subagent start, edit and stop, so gate can witness a verifier.
    pub sees_subagents: bool,
    /// The person sees a hook's message also when a subagent made the call.
    pub shows_messages_in_agents: bool,
    /// A subagent's usage is in its session's own transcript.
    pub agents_share_transcript: bool,
    /// It runs workflow scripts, and a hook can end one of their agents.
    pub workflows: bool,
    /// It moves a slow command to the background, and wakes the session when that ends.
    pub backgrounds_slow_commands: bool,
    /// What a hook adds before a tool call reaches the model. Elsewhere that has to wait until the call is done.
    pub adds_context_before_tools: bool,
    /// It ends the turn anyway once hooks have refused this many stops in a row.
    pub max_continuations: Option<u32>,
    /// It sends no event after a command that fails.
    pub hides_failed_calls: bool,
    /// Its shell turns git's hooks off, so commits and pushes are always judged at the tool call.
    pub turns_git_hooks_off: bool,
}

impl Capabilities {
    pub const NONE: Self = Self {
        chat_commands: false,
        reports_typed_commands: false,
        only_people_prompt: false,
        call_ids: false,
        sees_subagents: false,
        shows_messages_in_agents: false,
        agents_share_transcript: false,
        workflows: false,
        backgrounds_slow_commands: false,
        adds_context_before_tools: false,
        max_continuations: None,
        hides_failed_calls: false,
        turns_git_hooks_off: false,
    };
}
