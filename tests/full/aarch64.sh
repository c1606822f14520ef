#!/bin/bash
# Cross-builds for AArch64, and runs the result under qemu-user.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

"$ROOT/scripts/need" gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user || exit
mapfile -t libraries < <(sed -n '/^BUILD_PACKAGES/,/[^\\]$/p' "$ROOT/Makefile" | grep -oE '\S+-dev')
SYSROOT=$("$ROOT/scripts/need-sysroot" arm64 "${libraries[@]}") || exit
CROSS=$(dirname "$WHYSLOWER")/cross-${SYSROOT##*/}
cmake -S "$ROOT" -B "$CROSS" -G Ninja --log-level=WARNING -DWHYSLOWER_WERROR=ON \
    -DCMAKE_TOOLCHAIN_FILE="$ROOT/cmake/aarch64.cmake" -DCMAKE_SYSROOT="$SYSROOT" >/dev/null &&
    cmake --build "$CROSS" --target whyslower unit-tests -- --quiet || exit

emulated() { qemu-aarch64 -L "$SYSROOT" "$@"; }

# Why qemu-user cannot run a unit test, if it cannot.
obstacle() {
    case $1 in
    profiler_test) echo 'qemu-user has neither ptrace nor perf_event_open' ;;
    esac
}

test_unit_tests() {
    local source name reason program
    for source in "$ROOT"/tests/unit/*.c; do
        name=$(basename "$source" .c) program=$CROSS/tests/$name reason=$(obstacle "$name")
        if [ -n "$reason" ]; then
            emulated "$program" -l | sed -nE "s|^(# )?(/.*)|ok - $name\\2 # SKIP $reason|p"
        else
            emulated "$program" --keep-going 2>&1 || echo "not ok - $name ended with status $?"
        fi
    done >log
    grep -E '^not ok|^Bail out|# SKIP' log || true
    awk '/^not ok/ { failed++ } /^ok/ { if (/# SKIP/) skipped++; else passed++ }
        END { printf "Unit tests: %d passed, %d skipped, %d failed\n", passed, skipped, failed }' log
    expect_text log '^ok'
    reject_text log '^not ok'
}

# Numbers are rounded, since AArch64 fuses multiplications with additions.
same_answer() {
    local rounded='del(.seed) | walk(if type == "number" then . * 1e4 | round else . end)'
    "$WHYSLOWER" "$@" --json | jq -S "$rounded" >native
    emulated "$CROSS/whyslower" "$@" --json | jq -S "$rounded" >cross
    [ -s native ] || fail "no answer from: $*"
    diff native cross >out || fail "another answer from: $*"
}

# Measuring needs the launcher, which the kernel cannot start without a handler for AArch64.
test_commands_that_only_read_give_the_same_answers() {
    local file compiler
    for file in "$ROOT"/tests/data/results/*; do
        same_answer report "$file"
    done
    same_answer report "$ROOT"/examples/results/{old,new}.csv
    same_answer history changes "$ROOT/examples/history/timings.csv"
    for compiler in gcc aarch64-linux-gnu-gcc; do
        $compiler -O2 -g "$ROOT/examples/diff/rows.c" -o öld
        $compiler -O2 -g -DNEW "$ROOT/examples/diff/rows.c" -o new
        same_answer diff öld new --include disassembly,source
    done
    cp -R "$ROOT/examples/pgo" sender && cp -R sender receiver
    (cd sender && gcc -O2 -Iolder --coverage -c words.c && gcc --coverage words.o && ./a.out words.c) >out
    (cd receiver && gcc -O2 -Inewer --coverage -c ./words.c)
    same_answer pgo check --profile sender --notes receiver
}

run_tests "$@"
