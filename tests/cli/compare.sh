#!/bin/bash
# Verdicts, reports and exports of `compare`.
source "$(dirname "$0")/../support/harness.sh"

# A program that sleeps for BASE + STEP × (its calls so far) microseconds.
build_slowing_program() {
    cc -O1 -x c -o slowing - <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    FILE *calls = fopen("calls", "a");
    fputc('x', calls);
    usleep(atoi(argv[1]) + atoi(argv[2]) * ftell(calls));
    return fclose(calls);
}
END
}

test_longer_sleep_is_slower() {
    succeeds compare 'sleep 0.02' 'sleep 0.03' --export-json result.json
    expect_text out '^NEW is [0-9.]+% slower, between [0-9.]+% and [0-9.]+%\.$'
    expect_text out 'peak memory'
    expect_json '.comparisons[0] | .verdict == "slower" and .metric == "wall" and .phase == "whole"
        and .scope == "as-built" and .low > 1 and .low <= .ratio and .ratio <= .high' result.json
    expect_json '.schema == 1 and .machine.cpus > 0 and (.results[1] | .command == "sleep 0.03"
        and .min >= 0.03 and .min <= .median and .median <= .max
        and ([.times, .exit_codes, .memory_usage_byte | length] | unique | length) == 1)' result.json
}

test_command_that_slows_does_not_differ_from_itself() {
    build_slowing_program
    succeeds compare -r 20 --confidence 99.9 --json './slowing 5000 400' './slowing 5000 400'
    expect_json '.comparisons[0] | .low < 1 and .high > 1'
}

test_each_later_side_is_compared_with_the_first() {
    succeeds compare --json 'sleep 0.03' 'sleep 0.001' 'sleep 0.08'
    expect_json '[.comparisons[0, 1] | [.name, .verdict]] ==
        [["sleep 0.001", "faster"], ["sleep 0.08", "slower"]]'
}

test_small_command_after_a_large_one_has_a_small_peak() {
    succeeds compare --json -r 2 -w 0 --metric memory \
        'dd if=/dev/zero of=/dev/null bs=200M count=1' true
    expect_json '.results[0].memory_usage_byte | min > 200e6'
    expect_json '.results[1].memory_usage_byte | max < 5e6'
    expect_json '.comparisons[0].metric == "memory" and .comparisons[0].ratio < 0.03'
}

test_counters_are_counted_or_called_unavailable() {
    if "$WHYSLOWER" compare --json -r 3 --metric instructions true true >out 2>err; then
        expect_json '.results[0].values | min > 10000'
    else
        expect_text err "metric 'instructions' is unavailable"
    fi
}

# Few test machines have hardware counters, so the kernel's own count of page faults stands in.
test_counters_count_every_run_and_no_server() {
    cc -D_GNU_SOURCE -I"$ROOT/src" "$ROOT/tests/programs/counted_faults.c" -o counted
    local status=0
    taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" ./counted >out || status=$?
    [ "$status" != 77 ] || { echo "skipped: perf_event_open is closed here" && return; }
    expect_json 'length == 40 and min > 10 and max < 1000'
}

test_too_few_runs_are_inconclusive() {
    fails_with 3 compare -r 2 --fail-if slower,inconclusive true true
    expect_text out '^NEW is inconclusive'
    expect_text out 'Nothing is ruled out yet\. An answer would take about'
    succeeds compare -r 2 --fail-if slower true true
}

test_gate() {
    fails_with 3 compare --fail-if slower 'sleep 0.001' 'sleep 0.03'
    succeeds compare --fail-if slower 'sleep 0.03' 'sleep 0.001'
    expect_text out 'times faster'
}

test_minimum_runs_outlast_the_time() {
    succeeds compare --json --max-time 0 -m 9 true true
    expect_json '.comparisons[0].pairs == 9'
}

test_first_run_and_two_humps_are_pointed_out() {
    # shellcheck disable=SC2016
    succeeds compare -r 24 '[ -e warm ] || { touch warm; sleep 0.6; }' \
        'if [ -e odd ]; then rm odd; sleep 0.06; else touch odd; fi'
    expect_text out 'first run of OLD took'
    expect_text out 'timings of NEW have two humps'
}

test_seed_repeats_the_order() {
    for log in first second; do
        succeeds compare --seed 7 -r 24 -w 0 "echo a >>$log" "echo b >>$log"
    done
    cmp first second
    expect_equal "$(paste -d '' - - <first | sort | uniq -c | xargs)" '12 ab 12 ba'
    succeeds compare --seed 8 -r 24 -w 0 'echo a >>third' 'echo b >>third'
    expect_status 1 cmp first third
}

test_exports_keep_names_as_text() {
    succeeds compare -r 2 -n '=1+2' -n $'a|b <i>,"x"\e[31m' true true \
        --export-csv r.csv --export-markdown r.md --export-asciidoc r.adoc --export-orgmode r.org
    expect_text r.csv '^command,mean,stddev,median,user,system,min,max,verdict,ratio,low,high$'
    expect_text r.csv "^'=1\+2,0\."
    expect_text r.csv '^"a\|b <i>,""x""'
    expect_text r.md '^\| a\\\|b \\<i\\>'
    expect_text r.adoc '^\| a&#124;b &#60;i&#62;'
    expect_text r.org '^\| a\\vert\{\}b'
    reject_text out $'\e'
}

test_unwritable_export_is_refused_before_measuring() {
    fails_with 1 compare --export-json missing/r.json 'touch ran' true
    expect_text err 'cannot write missing/r.json'
    [ ! -e ran ]
}

test_failure_keeps_an_earlier_export() {
    echo earlier >r.json
    fails_with 1 compare --export-json r.json false true
    expect_equal "$(cat r.json; ls)" $'earlier\nerr\nout\nr.json'
}

test_export_follows_a_link_and_reaches_a_pipe() {
    touch target.json
    ln -s target.json link.json
    "$WHYSLOWER" compare -r 2 --export-json link.json --export-csv - true true | tee out >/dev/null
    expect_json '.schema == 1' target.json
    expect_equal "$(wc -l <out)" 3
}

test_json_stands_alone() {
    succeeds compare -r 1 --json --show-output 'echo hello' true
    expect_json '.results | length == 2'
    expect_text err hello
}

test_colour_and_progress_are_for_terminals() {
    local run="$WHYSLOWER compare -r 8 'sleep 0.01' 'sleep 0.03'"
    TERM=xterm script -qec "$run" /dev/null >out </dev/null
    expect_text out 'faster .* slower'
    expect_text out $'\e\\[2m'
    TERM=xterm NO_COLOR=1 script -qec "$run" /dev/null >out </dev/null
    reject_text out $'\e\\[[0-9;]*m'
    succeeds compare -r 3 true true
    reject_text out $'\e'
    [ ! -s err ]
}

test_narrow_terminal() {
    for width in 30 50; do
        COLUMNS=$width succeeds compare -r 8 true "true $(seq -s ' ' 50)"
        [ "$(LC_ALL=C.UTF-8 wc -L <out)" -le $width ]
        expect_text out 'peak memory'
    done
}

test_closed_pipe_and_full_disk() {
    "$WHYSLOWER" compare -r 2 --export-json r.json 'sleep 0.02' true 2>err | true
    expect_json '.schema == 1' r.json
    [ ! -s err ]
    fails_with 1 compare -r 2 --export-json /dev/full --export-csv r.csv true true
    expect_text err 'No space left'
    [ -s r.csv ]
}

run_tests "$@"
