# shellcheck shell=bash
# Asks the program itself. It answers with a candidate a line, and then with ":0" if file names fit too.

_tidewatch() {
    # shellcheck disable=SC2034 # _init_completion sets all four
    local cur prev words cword line
    _init_completion -n =: || return
    while IFS= read -r line; do
        if [[ $line == :0 ]]; then
            [[ $cur != -*=* ]] || cur=${cur#*=}
            _filedir
        elif [[ $line != :4 ]]; then
            COMPREPLY+=("$(printf %q "${line%%$'\t'*}")")
        fi
    done < <("${words[0]}" __complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
    # Bash ends a word at a colon, and the names of EKS contexts hold several.
    __ltrim_colon_completions "${cur#-*=}"
}
complete -F _tidewatch tidewatch kubectl-tidewatch
