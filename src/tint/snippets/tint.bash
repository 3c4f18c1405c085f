_gate_tint_prompt() {
    local status=$?
    command gate tint --status="$status" --directory="$PWD"
    return "$status"
}
_gate_tint_command() {
    local line
    line=$(HISTTIMEFORMAT='' builtin history 1)
    command gate tint --directory="$PWD" --name="${line#*[0-9][ *] }"
}
if [[ ${PROMPT_COMMAND[*]-} != *_gate_tint_prompt* ]]; then
    PROMPT_COMMAND="_gate_tint_prompt${PROMPT_COMMAND:+; $PROMPT_COMMAND}"
    PS0="\$(_gate_tint_command)${PS0-}"
fi
