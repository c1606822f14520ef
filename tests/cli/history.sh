#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

EXAMPLE=$ROOT/examples/history/timings.csv
FOUND='[.changes[] | [.name, .index, .commit]]'

# step NAME [COMMITS]: rows of commit,name,value that rise by 10% at the 20th commit.
step() {
    NAME=$1 awk -v count="${2:-40}" 'BEGIN {
        for (i = 0; i < count; i++)
            printf "c%d,%s,%.2f\n", i, ENVIRON["NAME"], (i < 20 ? 100 : 110) + i * 7 % 5 / 4 }'
}

step_table() { echo commit,name,value && step "$@"; }
result() { echo "BenchmarkWork-2 100 $1 ns/op" >"${2:-result.txt}"; }
expect_found() { expect_equal "$(jq -c "$FOUND" out)" "$1"; }

test_example() {
    succeeds history changes "$EXAMPLE" --build make --run './bench --all'
    expect_text out '^2 regressions, 1 improvement in 2 of 5 benchmarks'
    expect_text out "undoes the gain of $(sed -n 23p "$EXAMPLE" | cut -d, -f1)"
    expect_text out 'query.* is provisional'
    expect_text out 'startup.* flips between two levels'
    expect_text out "whyslower bisect --build make --run './bench --all' \
$(sed -n 53,54p "$EXAMPLE" | cut -d, -f1 | xargs)"
    succeeds history changes "$EXAMPLE" --json
    expect_json '[.changes[] | [.name, .index]] == [["parse", 52], ["render", 21], ["render", 63]]'
    expect_json '.changes[0] | .low < 1.08 and 1.08 < .high and .before > 0.041 and .before < 0.042'
    expect_json '.changes[2].undoes == 21 and .provisional[0].index == 79'
    succeeds history report "$EXAMPLE" --json --export-html page.html
    expect_json '.histories | length == 5 and (.[0].values | length) == 80'
    expect_equal "$(grep -c '<svg' page.html)" 5
}

test_gate() {
    fails_with 3 history changes "$EXAMPLE" --fail-if slower
    succeeds history changes "$EXAMPLE" --fail-if slower --last 10
    fails_with 3 history changes "$EXAMPLE" --fail-if slower,inconclusive --last 10
    succeeds history changes "$EXAMPLE" --fail-if slower --match 'compress|startup'
    succeeds history changes "$EXAMPLE" --fail-if slower --threshold 20
}

test_direction() {
    step_table b >steps.csv
    succeeds history changes steps.csv --json --unit ops/s
    expect_json '.changes[0] | .worse == false and .ratio > 1.09'
    succeeds history changes steps.csv --higher-is-better --fail-if slower
    expect_text out improved
    reject_text out bisect
}

test_tables_as_people_save_them() {
    step_table b >clean.csv
    { printf '\xef\xbb\xbfNightly timings\r\n\r\n' && sed 's/,/;/g; s/\./,/; 1s/.*/\U&/; s/$/\r/' clean.csv; } >excel.csv
    step b >headless.csv
    awk -F, '{ print $3 "\t" $1 "\t" $2 }' clean.csv >shuffled.tsv
    { echo Revision,b,note && step b | awk -F, '{ print $1 "," $3 ",fine" }'; } >wide.csv
    { cat clean.csv && step b && echo c5,b,900; } >repeats.csv
    for file in clean.csv excel.csv headless.csv shuffled.tsv wide.csv repeats.csv; do
        succeeds history changes "$file" --json
        expect_found '[["b",20,"c20"]]'
    done
    sed 's/^c/abcdef/' headless.csv >hashes.csv
    succeeds history add hashes.csv
    succeeds history changes --json
    expect_found '[["b",20,"abcdef20"]]'
    succeeds history changes <(gzip <clean.csv) --json
    expect_found '[["b",20,"c20"]]'
}

test_columns_are_told_apart() {
    { echo commit,build,date,hash && step b | awk -F, '{ print $1 "," NR "," $3 "," $3 }'; } >wide.csv
    succeeds history changes wide.csv --json
    expect_found '[["date",20,"c20"],["hash",20,"c20"]]'
}

test_spellings_are_joined_unless_they_share_a_commit() {
    step_table parse | sed '2s/parse/Parse/; 22s/parse/PARSE/' >misspelled.csv
    succeeds history changes misspelled.csv --json
    expect_found '[["parse",20,"c20"]]'
    { step_table parse && step Parse 10; } >two.csv
    succeeds history changes two.csv
    expect_text out 'Parse.* count as two benchmarks'
}

test_dates_give_the_order() {
    local format
    for format in %F %d/%m/%Y %m/%d/%y '%d %b %Y' %FT%T+02:00 %s; do
        seq -f '2024-01-01 +%g days' 0 39 | LC_ALL=C date -u -f - "+$format" >dates
        { echo date,commit,name,value && step b | paste -d, dates - | tac; } >dated.csv
        succeeds history changes dated.csv --json
        expect_found '[["b",20,"c20"]]'
    done
    printf 'date,b\n01/02/2024,1\n02/01/2024,1\n01/01/2024,1\n03/03/2024,1\n' >unclear.csv
    fails_with 1 history changes unclear.csv
    expect_text err 'unclear.csv:3: .*day or with the month'
}

test_bad_input() {
    step_table b | sed '7s/1.*/oops/' >broken.csv
    fails_with 1 history changes broken.csv
    expect_text err 'broken.csv:7: .*oops'
    step_table b | sed '9s/^c7//' >nameless.csv
    fails_with 1 history add nameless.csv
    expect_text err 'nameless.csv:9: .*no commit'
    printf 'window.BENCHMARK_DATA = {\n "entries": {"a": [}' >data.js
    fails_with 1 history changes data.js
    expect_text err 'data.js:2:20'
    fails_with 1 history changes
    expect_text err 'whyslower history add'
    result 5
    fails_with 1 history add result.txt
    expect_text err '--commit'
    [ ! -e whyslower-history.db ] || fail "a failed addition left a database"
    step_table b 3 >short.csv
    succeeds history changes short.csv
    expect_text out 'Too early to tell'
}

test_data_js() {
    step b | jq -Rn '[inputs | split(",") | {commit: {id: .[0]}, value: (.[2] | tonumber)}] |
        def suite(tool; unit): map({commit, tool: tool, benches: [{name: "b", value, unit: unit}]});
        {entries: {Time: suite("cargo"; "ns/iter"), Score: suite("customBiggerIsBetter"; "ms")}}' |
        sed '1s/^/window.BENCHMARK_DATA = /' >data.js
    local expected='[.changes[] | [.name, .commit, .worse]] ==
        [["Time: b", "c20", true], ["Score: b", "c20", false]] and .changes[0].after < 1.2e-7'
    succeeds history changes data.js --json
    expect_json "$expected"
    succeeds history add data.js
    succeeds history add data.js --json
    expect_json '.added == 0 and .already_stored == 80'
    succeeds history changes --json
    expect_json "$expected"
}

test_git_gives_the_order() {
    git init -q .
    local i hashes
    for i in $(seq 0 11); do
        GIT_COMMITTER_DATE="@$((1700000000 - i)) +0000" git commit -q --allow-empty -m "$i"
    done
    mapfile -t hashes < <(git rev-list --reverse HEAD)
    for i in 7 2 9 0 4 10 1 6 3 8 5; do
        result $((i < 6 ? 100 : 150))
        succeeds history add result.txt --commit "${hashes[i]:0:8}"
        echo "${hashes[i]:0:8},b,$((i < 6 ? 100 : 150))" >>rows.csv
    done
    result 150
    succeeds history add result.txt
    succeeds history changes --json
    expect_json ".git_order and (.changes | length == 1 and .[0].commit == \"${hashes[6]}\")"
    mkdir elsewhere
    TMPDIR=/proc succeeds history changes rows.csv --repo elsewhere --json
    expect_found "[[\"b\",6,\"${hashes[6]:0:8}\"]]"
}

test_machines_stay_apart() {
    step_table b >steps.csv
    sed 's/,11/,10/' steps.csv >flat.csv
    succeeds history add steps.csv --machine small
    succeeds history add flat.csv --machine large
    succeeds history changes --json
    expect_json '[.changes[].machine] == ["small"]'
    succeeds history changes whyslower-history.db --machine large
    expect_text out '^No lasting change'
}

test_this_host_is_known_by_its_processor() {
    local host
    for host in "$(uname -n)" elsewhere; do
        jq -n --arg host "$host" '{context: {host_name: $host}, benchmarks: [{name: "a", real_time: 5}]}' >result.json
        succeeds history add result.json --commit 1
    done
    printf 'name,time\na,5\n' >result.csv
    succeeds history add result.csv --commit 2 --unit ns
    succeeds history report --json
    expect_json '[.histories[].values] == [[5e-9, 5e-9], [5e-9]] and .histories[1].machine == "elsewhere"'
}

test_names_stay_text() {
    local name="x'); DROP TABLE readings; --<b>"
    # shellcheck disable=SC2016 # the commits are named with shell syntax
    step_table "$name" | sed 's/^c\([0-9]\)/$(id)\1/' >steps.csv
    succeeds history add steps.csv --db ':memory:'
    succeeds history changes --db ':memory:' --export-json out.json --export-html page.html
    expect_equal "$(jq -r '.changes[0].name' out.json)" "$name"
    expect_text out "'\\$\\(id\\)19' '\\$\\(id\\)20'"
    reject_text page.html '--<b>'
}

test_writers_at_once() {
    local i pids=()
    for i in $(seq 8); do
        result "$i" "$i.txt"
        "$WHYSLOWER" history add "$i.txt" --commit "c$i" >/dev/null &
        pids+=($!)
    done
    for i in "${pids[@]}"; do wait "$i"; done
    succeeds history report --json
    expect_json '.histories[0].commits | length == 8'
}

test_a_killed_writer_loses_nothing() {
    step_table b >steps.csv
    succeeds history add steps.csv
    { echo commit,name,value && step large 50000; } >large.csv
    "$WHYSLOWER" history add large.csv >/dev/null &
    local writer=$!
    until [ -e whyslower-history.db-journal ] || ! kill -0 $writer 2>/dev/null; do :; done
    kill -KILL $writer 2>/dev/null || true
    wait $writer 2>/dev/null || true
    succeeds history report --json
    expect_json '[.histories[].values | length] | . == [40] or . == [40, 50000]'
    succeeds history add steps.csv --machine other
}

test_other_databases_are_left_alone() {
    step_table b >steps.csv
    succeeds history add steps.csv --db future.db
    python3 -c 'import sqlite3
sqlite3.connect("future.db").execute("PRAGMA user_version = 2")
sqlite3.connect("foreign.db").execute("CREATE TABLE t (x)")'
    cp steps.csv text.db
    cksum ./*.db >sums
    fails_with 1 history add steps.csv --db future.db
    expect_text err 'version 2'
    fails_with 1 history add steps.csv --db foreign.db
    expect_text err 'not a whyslower history'
    fails_with 1 history add steps.csv --db text.db
    expect_text err 'text.db: file is not a database'
    expect_equal "$(cksum ./*.db)" "$(cat sums)"
}

test_read_only_history() {
    mkdir kept
    step_table b >steps.csv
    succeeds history add steps.csv --db 'kept/é h.db'
    chmod -R a=rX kept
    expect_status 0 as_user history changes 'kept/é h.db' --json
    expect_found '[["b",20,"c20"]]'
    expect_status 1 as_user history add steps.csv --db 'kept/é h.db' --machine other
    expect_text err 'nothing was added'
}

test_a_header_gives_the_direction() {
    local header
    for header in throughput score 'read speed'; do
        step_table b | sed "1s/value/$header/" >gain.csv
        succeeds history changes gain.csv --fail-if slower --json
        expect_json '[.changes[].worse] == [false]'
    done
    fails_with 3 history changes gain.csv --fail-if slower --unit ms --json
    expect_json '.changes[0].metric == "wall"'
}

test_a_database_is_a_regular_file() {
    mkfifo pipe
    fails_with 1 history add "$EXAMPLE" --db pipe
    expect_text err 'pipe: it is not a regular file'
}

run_tests "$@"
