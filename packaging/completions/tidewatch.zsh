#compdef tidewatch kubectl-tidewatch
# Asks the program itself. It answers with a candidate a line, and then with ":0" if file names fit too.

local line
local -a lines candidates
lines=("${(@f)$($words[1] __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
compset -P 1 '-*='
if [[ $lines[-1] == :0 ]]; then
    _files
else
    for line in $lines[1,-2]; do
        candidates+=("${${line//:/\\:}/$'\t'/:}")
    done
    _describe value candidates
fi
