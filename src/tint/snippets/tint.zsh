_gate_tint_prompt() { command gate tint --status="$?" --directory="$PWD" }
_gate_tint_command() { command gate tint --directory="$PWD" --name="$1" }
autoload -Uz add-zsh-hook
add-zsh-hook precmd _gate_tint_prompt
add-zsh-hook preexec _gate_tint_command
