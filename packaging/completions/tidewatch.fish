# Asks the program itself. It answers with a candidate a line, and then with ":0" if file names fit too.

function __tidewatch_candidates
    set -l words (commandline -opc)
    set -l begun (commandline -ct)
    set -l flag (string match -r -- '^-[^=]*=' "$begun")
    set -l lines ($words[1] __complete $words[2..] "$begun" 2>/dev/null)
    if test "$lines[-1]" = :0
        set lines (__fish_complete_path (string replace -r -- '^-[^=]*=' '' "$begun"))
    else
        set -e lines[-1]
    end
    printf '%s\n' "$flag"$lines
end

complete -c (basename (status filename) .fish) -f -a '(__tidewatch_candidates)'
