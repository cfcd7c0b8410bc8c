#!/usr/bin/env bash
# A tour of profhub on a temporary store. `./dev demo` builds the programs and runs it.
set -euo pipefail

programs=$(realpath "${1:?usage: demo.sh DIRECTORY-OF-THE-PROGRAMS}")
examples=$(realpath "$(dirname "$0")/../examples")
work=$(mktemp -d)
daemon=

clean_up() {
    if [[ $daemon ]] && kill "$daemon" 2>/dev/null; then
        wait "$daemon" || true
    fi
    rm -rf "$work"
}
trap clean_up EXIT

step() {
    printf '\n# %s\n$ %s\n' "$1" "${*:2}"
    "${@:2}"
}

start_daemon() {
    profhubd --db "$work/profhub.db" 2>"$work/log" &
    daemon=$!
    for _ in {1..200}; do
        profhub list >/dev/null 2>&1 && return
        kill -0 "$daemon" 2>/dev/null || break
        sleep 0.05
    done
    echo "demo: profhubd did not start: $(<"$work/log")" >&2
    exit 1
}

export PATH=$programs:$PATH PROFHUB_SOCKET=$work/profhub.sock
unset PROFHUB_URL
cp -r "$examples/fragments" "$work"
cd "$work"
start_daemon

echo
echo "profhubd is running on a temporary store. The fragments are three runs of examples/wordfreq.c."
step "Merge them" profhub push wordfreq fragments
step "How often is each function entered? hash exists only as an inlinee" \
    profhub head wordfreq stem tally hash report
step "Which calls are most worth inlining?" profhub inline wordfreq
step "Write the merged profile for the compiler" profhub export wordfreq -o wordfreq.afdo

cat <<END

The demo's daemon and store end here. To go on with your own profiles, such as llvm-profgen writes:

  export PATH=$(printf %q "$programs"):\$PATH
  profhubd &                      # keeps its store in ~/.local/share/profhub
  profhub push myapp FILE-OR-FOLDER...
  profhub inline myapp
  profhub export myapp -o myapp.afdo
  clang -O2 -g -fprofile-sample-use=myapp.afdo ...
END
