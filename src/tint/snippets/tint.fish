function _gate_tint
    OLDPWD="$dirprev[-1]" command gate tint --directory="$PWD" $argv
end
function _gate_tint_prompt --on-event fish_prompt
    _gate_tint --status="$status"
end
function _gate_tint_command --on-event fish_preexec
    _gate_tint --name="$argv[1]"
end
