#!/usr/bin/env bash
# Makes a manual page, PAGE.gz, from a program's --help or from the annotated settings.
set -euo pipefail

page=${1:?usage: manual.sh PAGE SUMMARY VERSION PROGRAM|SETTINGS} summary=$2 version=$3 source=$4
file=${page##*/}
name=${file%.*}

# Keeps roff from taking text for requests, or prettifying what must be typed as it is.
escape() {
    sed -e 's/\\/\\e/g; s/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`/\\(ga/g; s/~/\\(ti/g; s/^\./\\\&./'
}

# Help on standard input. $1 is the heading to put after its usage line.
format_help() {
    escape | awk -v heading="${1-}" '
        NR == 1       { sub(/^[Uu]sage: /, ""); print ".B"; print; if (heading) print ".SH " heading; next }
        /^$/          { parted = 1; next }
        /^Options:$/  { if (heading) print ".SH OPTIONS"; next }
        /^[A-Z][a-z-]* options:$/ { print ".PP"; print; parted = 0; next }
        /^Commands /  { sub(/:$/, ""); print ".SH " toupper($0); next }
        /^  [^ ].*  |^  \\-/ {
                        row = substr($0, 3) "  "; gap = index(row, "  "); text = substr(row, gap)
                        gsub(/^ +| +$/, "", text); parted = 0
                        print ".TP\n.B"; print substr(row, 1, gap - 1); if (text) print text; next }
                      { if (parted && !(heading && NR == 3)) print ".PP"; parted = 0; sub(/^ +/, ""); print }'
}

describe_program() {
    local help command
    help=$("$source" --help)
    echo .SH SYNOPSIS
    format_help DESCRIPTION <<<"$help"
    sed -n '/^Commands /,/^$/ s/^  \([a-z][a-z -]*[a-z]\)  .*/\1/p' <<<"$help" |
        while read -ra command; do
            echo ".SH \"$name ${command[*]}\"" | sed 's/-/\\-/g'
            # The options that all commands take are listed once, above.
            "$source" "${command[@]}" --help | sed '/^Options of all commands:/,$d' | format_help
        done
}

describe_settings() {
    printf '%s\n' '.SH DESCRIPTION' .EX
    escape <"$source"
    echo .EE
}

{
    echo ".TH ${name^^} ${file##*.} \"\" \"profhub $version\""
    printf '%s\n' .nh '.ad l' '.SH NAME' "$name \\- $summary"
    if [[ $source == *.yaml ]]; then describe_settings; else describe_program; fi
    echo '.SH "SEE ALSO"'
    printf '.BR %s,\n' 'profhub (1)' 'profhubd (8)' 'profhub.yaml (5)' | grep -vF " $name "
    echo 'and the full manual in share/doc/profhub under the prefix, such as /usr.'
} | gzip -9n >"$page.part"
mv "$page.part" "$page.gz"
