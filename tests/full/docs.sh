#!/bin/bash
# The commands that the manual shows work, and its links lead somewhere.
source "$(dirname "$0")/../support/harness.sh"

# The lines that start with "$ " in console blocks, with their continuation lines.
commands_in() {
    awk '/^```/ { inside = $0 == "```console"; next }
         inside && (continued || sub(/^\$ /, "")) { print; continued = /\\$/ }' "$1"
}

test_shown_commands_run() {
    local page commands=0
    mkdir bin
    ln -s "$WHYSLOWER" bin/whyslower
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        commands_in "$page" >commands.sh
        commands=$((commands + $(wc -l <commands.sh)))
        rm -rf copy tmp
        mkdir tmp
        git clone -q "$ROOT" copy
        mkdir copy/build
        echo "${page##*/}"
        PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp expect_status 0 env -C copy bash -ex ../commands.sh
    done
    [ "$commands" -gt 20 ]
}

test_links_lead_somewhere() {
    local page link
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        while read -r link; do
            [ -e "$(dirname "$page")/$link" ] || fail "${page##*/} links to the missing $link"
        done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" || true)
    done
}

run_tests "$@"
