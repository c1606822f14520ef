#!/bin/bash
# The HTML export in a real browser. Set SCREENSHOTS to a folder to keep pictures of each page.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
"$ROOT/scripts/need" chromium nodejs fonts-dejavu-core

# inspect NAME DRAWINGS: what must hold of every page, here of page.html with that many drawings.
inspect() {
    expect_status 0 timeout 120 node "$ROOT/tests/support/inspect-page.js" page.html \
        ${SCREENSHOTS:+"$SCREENSHOTS/$1"}
    expect_json '(.requests | length) == 1 and .complaints == []'
    expect_json '.light.background > 0.9 and .dark.background < 0.1'
    local look
    for look in light dark narrow; do
        expect_json ".$look | .foreign == 0 and (.first | startswith(\"answer\"))"
        expect_json ".$look | .misplaced == [] and (.overflows | not)"
        expect_json ".$look | .contrast > 4 and .drawings >= $2"
    done
}

test_every_kind_of_block() {
    local name='<img src=x onerror=y>"&lt;'
    "$(dirname "$WHYSLOWER")/tests/html_test" page.html "$name" >/dev/null
    inspect gallery 4
    expect_json '.zoom > 0.99'
    expect_equal "$(jq -r .light.text out | head -n 1)" "$name is 5.1% slower, between 3.2% and 7.0%."
}

test_history() {
    succeeds history report "$ROOT/examples/history/timings.csv" --export-html page.html
    inspect history 5
    expect_json '.light.text | contains("undoes the gain of")'
}

test_compare() {
    succeeds compare -r 20 'sleep 0.01' 'sleep 0.05' --export-html page.html
    inspect compare 1
}

test_warmup() {
    succeeds warmup -r 3 "node $ROOT/examples/warmup/checksum.js" --export-html page.html
    inspect warmup 2
    expect_json '.light.text | contains("compilations of checksum")'
    expect_text page.html '<text[^>]*>TurboFan'
}

test_bisect() {
    git init -q .
    local seconds
    for seconds in 0.001 0.002 0.003 0.2 0.201; do
        echo "sleep $seconds" >program
        git add program && git commit -qm "Sleep $seconds"
    done
    succeeds bisect --build true --run 'sh program' --threshold 300 --no-explain HEAD~4 HEAD \
        --export-html page.html
    inspect bisect 2
    expect_json '.light.text | contains("Posterior probability")'
}

run_tests "$@"
