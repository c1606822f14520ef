#!/bin/bash
# Every cause with GCC 11 to 15, and profiles passed between those versions.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/pgo_causes.sh
. "$ROOT/tests/support/pgo_causes.sh"

"$ROOT/scripts/need" gcc-11 gcc-12 || exit
compilers=(gcc-11 gcc-12)
for version in 13 14 15; do
    prefix=$("$ROOT/scripts/need-conda" "gcc_linux-64=$version") || exit
    compilers+=("$prefix/bin/x86_64-conda-linux-gnu-gcc")
done

test_another_version() {
    local own=$GCC
    compile_in receiver -O2 -Iolder
    for GCC in "${compilers[@]}"; do
        [ "$GCC" != "$own" ] || continue
        rm -rf sender
        train_in sender -O2 -Iolder
        check
        expect_findings version:null
        expect_text out "from GCC $("$GCC" -dumpfullversion | cut -d. -f1,2)\b"
        GCC=$own use_profile sender -O2 -Iolder
        expect_text said 'is version .*, expected version'
    done
}

test_condition_and_path_counters_survive_repair() {
    local major flags=()
    major=$("$GCC" -dumpversion | cut -d. -f1)
    [ "$major" -lt 14 ] || flags+=(-fcondition-coverage)
    [ "$major" -lt 15 ] || flags+=(-fpath-coverage)
    train_in sender -O2 -Iolder "${flags[@]}"
    succeeds pgo repair --profile sender --notes sender -o copy
    cmp sender/words.gcda copy/words.gcda
}

status=0
for GCC in "${compilers[@]}"; do
    echo "GCC $("$GCC" -dumpfullversion)"
    run_tests "$@" || status=1
    rm -rf "$SCRATCH"/test_*
done
[ $status = 0 ]
