#!/bin/bash
# shellcheck disable=SC2016 # jq, awk and child shells expand these
. "$(dirname "$0")/../support/harness.sh"

# times COUNT EXPRESSION [FORMAT]: the expression of the iteration `i`, with 1% of noise.
times() {
    awk "BEGIN { srand($RANDOM); for (i = 0; i < $1; i++)
        printf \"${3:-%.4f ms}\\n\", ($2) * (0.995 + rand() / 100) }"
}

phase() { echo "(.comparisons[] | select(.phase == \"$1\"))"; }

test_early_and_steady_verdicts() {
    times 100 1 >old
    times 100 'i < 40 ? 2 : 1' >new
    fails_with 3 warmup -r 8 --fail-if slower --export-json result 'cat old' 'cat new'
    expect_json "$(phase early) | .verdict == \"slower\" and .samples == 8 and .iterations == 40" result
    expect_json "$(phase steady).verdict == \"same\"" result
    expect_json '[.series[] | .class, .steady_from] == ["flat", 0, "warmup", 40]' result
    expect_json '.series[1].steady_from_seconds | . > 0.079 and . < 0.081' result
    expect_json '[.causes[] | .kind, .share > 0.9, .tier] == ["warmup", true, null]' result
    expect_text out 'Median time of each iteration'
    expect_text out 'tiers of NEW are not named'

    succeeds warmup --json --series result
    expect_json '[.comparisons[].verdict] == ["slower", "same"]'
}

test_overtaking() {
    times 100 1 >old
    times 100 'i < 10 ? 3 : 0.5' >new
    succeeds warmup -r 7 'cat old' 'cat new'
    expect_text out 'NEW starts behind, and overtakes OLD after 5[01] calls'
}

test_no_cause_without_a_difference_in_warmup() {
    times 100 'i < 5 ? 2 : 1' >old
    times 100 'i < 5 ? 3 : 1.5' >new
    for other in old new; do
        succeeds warmup -r 7 --json 'cat old' "cat $other"
        expect_json '.causes // [] | length == 0'
    done
}

test_labels_that_differ_by_the_luck_of_a_process() {
    cat >program <<'END'
echo >>runs
awk -v run="$(wc -l <runs)" 'BEGIN { for (i = 0; i < 20; i++)
    printf "signed: %f ms\nunsigned: %f ms\n", run % 2 ? 2.2 : 2, run % 2 ? 2 : 2.2
    print "total: 1 s" }'
END
    succeeds warmup -r 12 --export-json result 'sh program'
    expect_json '[.series[].name] == ["signed", "unsigned"]' result
    expect_json '[.comparisons[].verdict] == ["inconclusive", "inconclusive"]' result
    expect_text out 'steady within a process, but changes between processes'
    expect_text out 'settle on different levels'
}

test_two_sides_are_compared_label_by_label() {
    { times 20 1 'add: %f ms'; times 20 1 'find: %f ms'; } >old
    { times 20 2 'find: %f ms'; times 20 1 'add: %f ms'; } >new
    succeeds warmup -r 9 --json 'cat old' 'cat new'
    expect_json "[$(phase steady) | .name, .verdict] == [\"NEW find\", \"slower\", \"NEW add\", \"same\"]"
}

test_c_helper_reports_on_its_own_descriptor() {
    cc -O1 -std=c99 -D_POSIX_C_SOURCE=200809L -Wall -Wextra -Werror -I"$ROOT/include" \
        "$ROOT/examples/warmup/sort.c" -o sort
    succeeds warmup -r 2 --json './sort 12 >/dev/null'
    expect_json '.series[0].iterations == 12'
    ./sort 1 >alone
    expect_text alone '^[0-9]+ ns @[0-9]+$'
}

test_patterns() {
    times 30 250 'round took %.0f (ok)' >log
    succeeds warmup -r 1 --json --pattern 'took (\d+)' --unit us 'cat log'
    expect_json '.series[0].steady_time | . > 245e-6 and . < 255e-6'
    fails_with 2 warmup --pattern 'took (\d+)' 'cat log'
    expect_text err 'has no unit of time; give one with --unit'
    fails_with 2 warmup --pattern '(' 'cat log'
    fails_with 2 warmup --unit apples 'cat log'
    fails_with 1 warmup 'cat log'
    expect_text err 'has no iteration times'
    expect_text err 'round took 2[45]. \(ok\)'
    expect_text err "--pattern 'took"
}

test_an_export_without_its_times_is_refused() {
    times 20 1 >old
    succeeds warmup -r 12 --json 'cat old'
    jq 'del(.series[].times)' out >result
    fails_with 1 warmup --series result
    expect_text err 'too many iterations to keep their times'
}

test_too_few_iterations() {
    times 4 1 >few
    fails_with 1 warmup 'cat few'
    expect_text err 'only 4 iterations.*Run at least 10'
    times 200 '3 - i / 100' >falling
    succeeds warmup -r 6 'cat falling' 'cat falling'
    expect_text out 'Once steady, NEW is inconclusive'
    expect_text out 'still changing when its 200 iterations ended.*Run about 800'
    times 20 0 >zeros
    fails_with 1 warmup --series zeros
    expect_text err 'Print more digits'
}

test_recordings_as_people_save_them() {
    for process in 1 2 3; do times 40 'i < 15 ? 4.5 : 2.5' %.4f >"p$process"; done
    for process in p?; do sed 's/$/ ms/' "$process"; echo; done >lines.txt
    for process in p?; do cat "$process"; echo; done >numbers.txt
    { printf '\xef\xbb\xbfMy benchmark\r\n\r\nIteration;Run 1;Run 2;Run 3\r\n'
      seq 40 | paste -d ';' - p? | sed 's/\./,/g; s/$/\r/; 7s/^/\r\n/'; } >columns.csv
    for process in p?; do paste -sd , "$process"; done >rows.csv
    { echo 'Label,Process,Time (ms)'; grep . p? | sed 's/:/,/; s/^/parse,/; /p2/s/parse/Parse/'; } >long.csv
    sed 's/.*/[&]/' rows.csv | jq -s . | gzip >arrays.json.gz
    for file in lines.txt numbers.txt columns.csv rows.csv long.csv arrays.json.gz; do
        succeeds warmup --json --unit ms --series "$file"
        expect_json '[.series[] | .class, .steady_from, (.processes | length), (.steady_time * 1e4 | round)]
            == ["warmup", 15, 3, 25]'
    done
    succeeds warmup --series p1 p2
    expect_text out 'seconds were assumed'
    expect_text out 'allow for 15% of luck'
    fails_with 1 warmup --series missing
    : >empty
    fails_with 1 warmup --series empty
    echo '[1, 2, "x"]' >text.json
    fails_with 1 warmup --series text.json
}

test_node_tiers_are_named_and_nothing_is_left() {
    mkdir 'work é' 'temp "é'
    (cd 'work é' && TMPDIR="$PWD/../temp \"é" "$WHYSLOWER" warmup -r 2 --json \
        "node '$ROOT/examples/warmup/checksum.js' 1000" >../out)
    expect_json '.series[0].runtime == "Node"'
    expect_json '.series[0].methods[] | select(.name == "checksum") | [.events[].tier] | index("TurboFan")'
    expect_equal "$(find 'work é' 'temp "é' -mindepth 1)" ''
}

# It prints times of its own, so only the tiers depend on the machine.
write_node_program() {
    cat >program.js <<'END'
function mix(n) { let s = 0; for (let i = 0; i < n; i++) s = (s + i * i) % 1000003; return s; }
for (let i = 0; i < 30; i++) {
  const start = process.hrtime.bigint();
  mix(100000);
  console.log(`${process.env.NODE_OPTIONS ? process.hrtime.bigint() - start : 1000000} ns`);
}
END
}

test_flat_before_the_last_tier_for_an_ordinary_user() {
    write_node_program
    expect_status 0 as_user warmup -r 1 'node --no-opt program.js'
    expect_text out 'are flat, but `?mix`? had not reached its last tier: it still ran as baseline code'
    expect_equal "$(echo *)" 'err out program.js'
}

test_bare_command_names_warmup() {
    times 20 5 >old
    times 20 'i < 10 ? 500 : 5' >new
    succeeds --json 'cat old' 'sleep 0.1; cat new'
    expect_json '.causes[0].kind == "warmup"'
    expect_json '[.comparisons[].phase] | index("early") and index("steady")'
}

test_a_side_that_ends_before_the_other_is_steady() {
    times 20 2 >old
    times 100 'i < 30 ? 2 : 1' >new
    succeeds warmup -r 7 --no-explain --export-json result 'cat old' 'cat new'
    expect_text out 'Once steady, NEW is inconclusive, since OLD ends before NEW is steady'
    expect_json '[.comparisons[] | .verdict, .cut_short] == ["same", null, "inconclusive", "ends-first"]' result
}

# processes COUNT EXPRESSION [FORMAT]
processes() { for _ in $(seq "$1"); do times 20 "${@:2}"; echo; done; }

test_recordings_allow_for_drift() {
    processes 10 1 >old
    processes 7 1.025 >drifted
    processes 7 1.1 >slower
    processes 2 1.1 >lucky
    for case in 'inconclusive drifted' 'slower drifted --drift 0' 'slower slower' 'inconclusive lucky'; do
        read -ra words <<<"$case"
        succeeds warmup --json --series old "${words[@]:1}"
        expect_json "$(phase steady).verdict == \"${words[0]}\""
    done
    # Labels in one file need the allowance too, unless they took turns.
    processes 8 1 'a: %f ms' >a
    processes 8 1.025 'b: %f ms' >b
    succeeds warmup --json --series <(cat a b)
    expect_json "$(phase steady).verdict == \"inconclusive\""
    succeeds warmup --json --series <(paste -d '\n' a b)
    expect_json "$(phase steady).verdict == \"slower\""
    fails_with 2 warmup --drift 1 'cat old'
}

test_forks_of_one_run_count_as_one() {
    for _ in 1 2 3 4 5 6 7 8; do echo '# Fork: 1'; times 10 1 'Iteration 1: %f ms/op'; done >old
    sed 's/: \([01]\)\./: 1\1./' old >new
    succeeds warmup -r 1 --json --pattern jmh 'cat old' 'cat new'
    expect_json "$(phase steady) | [.verdict, .samples] == [\"inconclusive\", 1]"
    succeeds warmup -r 6 --json --pattern jmh 'cat old' 'cat new'
    expect_json "$(phase steady) | [.verdict, .samples] == [\"slower\", 6]"
}

test_rounded_times_are_not_the_same() {
    times 20 0.0006 '%.3f ms' >old
    times 20 0.0014 '%.3f ms' >new
    succeeds warmup -r 7 'cat old' 'cat new'
    expect_text out 'NEW is inconclusive'
    expect_text out 'Print more digits'
}

test_columns_for_versions_are_not_processes() {
    { echo jdk17,jdk21; paste -d , <(times 20 1 %f) <(times 20 2 %f); } >versions.csv
    succeeds warmup --json --series versions.csv
    expect_json '[.series[].name] == ["jdk17", "jdk21"]'
}

test_limits() {
    fails_with 1 warmup "seq 3000 | tr 0-9 a-j | sed 's/$/: 1 ms/'"
    expect_text err 'more than 200 labels'
    fails_with 1 warmup --series <(yes 1 | head -n 6000000)
    expect_text err 'limit of 5 million iterations'
    fails_with 2 warmup --lockstep true true
}

run_tests "$@"
