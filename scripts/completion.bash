# shellcheck shell=bash
# Bash completion for profhub and profhubd. It reads commands, options and choices from --help.

_profhub() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 commands named='' value='' word help words
    COMPREPLY=()
    commands=$("$program" --help 2>/dev/null |
        sed -n '/^Commands /,/^$/ s/^  \([a-z][a-z -]*[a-z]\)  .*/\1 /p')

    # The words of the command so far, each with a space after it.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $'\n'$commands == *$'\n'"$named$word "* ]] && named+="$word "
    done
    read -ra words <<<"$named"
    help=$("$program" "${words[@]}" --help 2>/dev/null)

    # What the help shows after the previous word, if that is an option with a value.
    [[ $previous =~ ^-[a-z0-9-]+$ ]] &&
        value=$(sed -n "s/^  \(-., \)\?$previous\(, --[a-z-]*\)\? \([^ ]\+\).*/\3/p" <<<"$help")

    if [[ $value =~ ^[a-z0-9-]+(\|[a-z0-9-]+)+$ ]]; then
        IFS='|' read -ra words <<<"$value"
    elif [[ $value ]]; then
        return # Any other value, like an operand, is left to the shell's completion of files.
    elif [[ $current == -* ]]; then
        mapfile -t words < <(sed -n 's/^  \(-., \)\?\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
    else
        mapfile -t words < <(sed -n "s/^$named\([^ ]\+\) .*/\1/p" <<<"$commands" | uniq)
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words[*]}" -- "$current")
}

complete -o default -F _profhub profhub profhubd
