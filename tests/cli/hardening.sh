#!/bin/bash
# Unkind surroundings, for the output that all commands share, and unkind programs under the
# profilers. processes.sh has those programs under `compare`.
# shellcheck disable=SC2016
source "$(dirname "$0")/../support/harness.sh"

FORMATS=(json csv markdown html asciidoc orgmode junit)
OLD=$SCRATCH/old NEW=$SCRATCH/new
gcc -O2 -pthread "$ROOT/tests/programs/planted.c" -o "$OLD"
gcc -O2 -pthread -DPARSE=16 "$ROOT/tests/programs/planted.c" -o "$NEW"
BARE=(--metric cpu --profile-time 60)

blames_parse_row() { expect_json '.causes[0].subject == "parse_row"' "$1"; }
is_gone() { [ ! -e "/proc/$1" ] || grep -q '^State:.Z' "/proc/$1/status"; }

# with_mounts FUNCTION: runs it where it may mount, if the kernel allows that.
with_mounts() {
    unshare -rm true 2>/dev/null || { echo "skipped: user namespaces are closed here" && return; }
    unshare -rm bash -euc "$(declare -p WHYSLOWER FORMATS OLD NEW BARE; declare -f); $1"
}

on_a_full_disk() {
    mkdir disk
    mount -t tmpfs -o size=64k none disk
    local format exports=()
    for format in "${FORMATS[@]}"; do
        echo earlier >"disk/$format"
        exports+=("--export-$format" "disk/$format")
    done
    expect_status 1 dd if=/dev/zero of=disk/filler
    TMPDIR=$PWD/disk fails_with 1 compare -r 2 "${exports[@]}" true true
    expect_text out '^NEW is'
    for format in "${FORMATS[@]}"; do
        expect_text err "cannot write disk/$format: .*No space left"
        expect_equal "$(cat "disk/$format")" earlier
    done
    expect_equal "$(find disk -type f | wc -l)" $((${#FORMATS[@]} + 1))

    touch mounted
    mount --bind disk/json mounted
    fails_with 1 compare --export-json mounted 'touch ran' true
    expect_text err 'mount its folder'
    [ ! -e ran ]
}
test_full_disk_keeps_every_earlier_export() { with_mounts on_a_full_disk; }

test_size_limit_leaves_no_half_export() {
    expect_status 1 prlimit --fsize=2000 "$WHYSLOWER" report --style none --export-html page \
        "$ROOT/examples/results/old.csv"
    expect_text err 'cannot write page: .*too large'
    expect_equal "$(echo *)" 'err out'
}

test_full_standard_output_is_an_error_and_exports_are_written() {
    for words in --help --manual "compare -r 1 true true --json --export-csv a.csv" \
        "-r 1 true true --export-csv b.csv"; do
        expect_status 1 sh -c "\"\$0\" $words >/dev/full" "$WHYSLOWER"
        expect_text err 'cannot write to standard output: No space left'
    done
    [ -s a.csv ] && [ -s b.csv ]
}

test_non_blocking_pipe_gets_all_of_it() {
    { echo name,time; seq -f 'a,%g' 40000; } >times.csv
    perl -MFcntl -e 'fcntl(STDOUT, F_SETFL, O_NONBLOCK); exec @ARGV' \
        "$WHYSLOWER" report --json times.csv | { head -c 1; sleep 0.1; cat; } >out
    expect_json '.results[0].times | length == 40000'
}

test_lack_of_memory_is_an_error() {
    prlimit --as=60000000 "$WHYSLOWER" --version >/dev/null 2>&1 || return 0 # ASan needs more
    local flood='head -c 40M /dev/zero'
    expect_status 1 prlimit --as=60000000 "$WHYSLOWER" -r 1 "$flood" "$flood"
    expect_text err '^whyslower: out of memory$'
}

with_unusable_folders() {
    mkdir locked
    mount -t tmpfs -o ro,noexec none locked
    env -C locked -u HOME -u XDG_CACHE_HOME TMPDIR="$PWD/locked" \
        "$WHYSLOWER" "${BARE[@]}" --export-json "$PWD/result" "$OLD" "$NEW" 2>err | true
    blames_parse_row result
    [ ! -s err ]
}
test_no_home_no_temporary_folder_and_a_closed_pipe() { with_mounts with_unusable_folders; }

# Both instances run the same files, and write the same export.
test_two_at_once_with_odd_paths_and_a_decimal_comma() {
    mkdir locales 'süß 日本'
    printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n' >comma
    localedef -c --quiet -i ./comma locales/xx_XX || true
    unset LC_ALL
    { export LOCPATH=$PWD/locales LC_NUMERIC=xx_XX; } 2>/dev/null # this shell cannot find it
    expect_equal "$(env printf %.1f 1)" 1,0
    cp "$OLD" "$NEW" 'süß 日本'
    local words=("${BARE[@]}" --threshold 2.5 --export-json 'süß 日本/r' "'süß 日本/old'" "'süß 日本/new'")
    "$WHYSLOWER" "${words[@]}" --export-csv - >r.csv &
    succeeds "${words[@]}"
    wait $!
    blames_parse_row 'süß 日本/r'
    expect_text out 'threshold of 2\.5%'
    expect_text r.csv "^'süß 日本/old',0\.[0-9]+,"
}

test_programs_that_daemonise_flood_read_and_ignore_sigterm() {
    local habits='setsid sleep 99 & echo $! >>pids
        trap "" TERM; cat; head -c 300k /dev/zero | tee /dev/stderr; exec'
    for profiler in auto ptrace; do
        echo unread | {
            succeeds "${BARE[@]}" --profiler $profiler --export-json result "$habits $OLD" "$habits $NEW"
            expect_equal "$(cat)" unread
        }
        blames_parse_row result
        expect_text out 'left processes behind'
    done
    while read -r pid; do is_gone "$pid"; done <pids
}

test_kill_while_profiling_leaves_nothing() {
    local hang='grep -q "^TracerPid:.[1-9]" /proc/self/status && echo $$ >pid && exec sleep 99'
    mkdir tmp
    echo earlier >result
    TMPDIR=$PWD/tmp "$WHYSLOWER" "${BARE[@]}" --profiler ptrace --export-json result \
        'true;' "trap '' TERM; $hang; $NEW" >early &
    until [ -s pid ]; do kill -0 $! && sleep 0.02; done
    kill -KILL $!
    expect_status 137 wait $!
    for _ in $(seq 2000); do is_gone "$(cat pid)" && break; sleep 0.01; done
    is_gone "$(cat pid)"
    expect_equal "$(cat result; ls tmp; echo result*)" $'earlier\nresult'
}

test_kill_while_exporting_leaves_nothing() {
    gcc -shared -fPIC -x c -o kill.so - <<<'int raise(int); int rename(void) { return raise(9); }'
    mkdir exports
    echo earlier >exports/result
    expect_status 137 env LD_PRELOAD="$PWD/kill.so" ASAN_OPTIONS=verify_asan_link_order=0 \
        "$WHYSLOWER" compare -r 2 --export-json exports/result true true
    for _ in $(seq 500); do [ "$(ls exports)" = result ] && break; sleep 0.02; done
    expect_equal "$(cat exports/result; ls exports)" $'earlier\nresult'
}

run_tests "$@"
