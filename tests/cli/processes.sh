#!/bin/bash
# Failures, timeouts and signals, and the processes that must not survive them.
# shellcheck disable=SC2016
source "$(dirname "$0")/../support/harness.sh"

eventually() {
    for _ in $(seq 2000); do
        "$@" && return
        sleep 0.01
    done
    fail "never true: $*"
}

is_gone() { [ ! -e "/proc/$1" ]; }
is_stopped() { grep -q '^State:.T' "/proc/$1/status"; }
has_lines() { [ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]; }

test_missing_and_failing_commands_name_the_side() {
    fails_with 1 compare true no-such-program
    expect_text err "NEW .*'no-such-program': command not found"
    fails_with 1 compare 'seq 100000 >&2; exit 9' true
    expect_text err 'OLD .* exited with status 9'
    expect_text err '^  100000$'
    [ "$(wc -l <err)" -lt 15 ]
    fails_with 1 compare true 'kill -SEGV $$'
    expect_text err 'NEW .* killed by signal 11'
    touch plain
    fails_with 1 compare ./plain true
    expect_text err 'Permission denied'
}

test_hook_may_change_what_a_name_runs() {
    mkdir early late
    printf '#!/bin/sh\necho late >>log\n' >late/tool
    printf '#!/bin/sh\necho early >>log\n' >spare
    chmod +x late/tool spare
    PATH=$PWD/early:$PWD/late:$PATH succeeds compare -r 3 -p 'rm -f early/tool' -p 'cp spare early/tool' tool tool
    expect_equal "$(sort log | uniq -c | xargs)" '4 early 4 late'
}

test_timeout_leaves_no_process() {
    fails_with 1 compare --timeout 1 true "sh -c 'sleep 99 & echo \$! >pid; wait'"
    expect_text err 'NEW .* timed out after 1 s'
    is_gone "$(cat pid)"
}

test_timeout_reaches_a_daemon_that_ignores_sigterm() {
    fails_with 1 compare -i --timeout 0.5 true \
        'trap "" TERM; setsid sh -c "sleep 99 & echo \$! >pid"; sleep 99'
    is_gone "$(cat pid)"
}

test_leftovers_are_ended_and_reported() {
    succeeds compare -r 1 -w 0 'sleep 99 & echo $! >pid' true
    expect_text out '1 run of OLD left processes behind'
    is_gone "$(cat pid)"
}

test_interrupt_reports_and_exports_what_was_measured() {
    "$WHYSLOWER" compare -r 100 --export-json r.json -c 'touch cleaned' true \
        'echo >>calls; [ $(wc -l <calls) -lt 5 ] || { sleep 99 & echo $! >pid; wait; }' >report &
    eventually has_lines pid 1
    kill -INT $!
    expect_status 130 wait $!
    is_gone "$(cat pid)"
    expect_text report Interrupted
    expect_json '[.results[].times | length] == [3, 3]' r.json
    [ -e cleaned ]
}

test_kill_leaves_no_process() {
    "$WHYSLOWER" compare true 'setsid sleep 99 & echo $! >pid; wait' &
    eventually has_lines pid 1
    kill -KILL $!
    expect_status 137 wait $!
    eventually is_gone "$(cat pid)"
}

test_suspending_stops_the_tree_and_voids_the_run() {
    mkfifo gate
    "$WHYSLOWER" compare -w 0 -r 1 --json true \
        'echo >>calls; [ -e pid ] || { cat gate & echo $! >pid; wait; }' >result &
    local whyslower=$!
    eventually has_lines pid 1
    kill -TSTP $whyslower
    eventually is_stopped "$(cat pid)"
    eventually is_stopped $whyslower
    kill -CONT $whyslower
    echo >gate
    wait $whyslower
    expect_equal "$(wc -l <calls)" 2
    expect_json '.results[1].times | length == 1' result
}

test_commands_start_with_default_signals_and_no_stray_descriptors() {
    (
        trap '' PIPE INT
        succeeds compare -r 1 --show-output 'grep -E ^Sig(Blk|Ign) /proc/self/status' 'ls /proc/self/fd' -N
    )
    reject_text out '^Sig(Blk|Ign):.*[1-9a-f].{0,6}$'
    ls /proc/self/fd >usual
    expect_equal "$(grep -E '^[0-9]+$' out | sort -un | xargs)" "$(sort -n usual | xargs)"
}

test_floods_of_output_are_survived() {
    succeeds compare -r 1 -w 0 --output pipe 'head -c 50M /dev/zero' 'head -c 50M /dev/zero >&2'
}

test_output_that_must_be_read_whole_has_a_limit() {
    fails_with 1 warmup 'head -c 257M /dev/zero'
    expect_text err 'more than the limit of 256 MiB'
}

run_tests "$@"
