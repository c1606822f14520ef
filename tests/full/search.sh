#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/projects.sh
. "$ROOT/tests/support/projects.sh"
"$ROOT/scripts/need" clang libclang-rt-dev llvm

test_the_example_history() {
    "$ROOT/examples/regression/make-history" history
    cd history
    # One check is 400 pages here, so that no other load changes the answer.
    succeeds bisect good..bad --no-explain --metric faults --threshold 5 --json --run ./bench \
        --build "cc -include settings.c -DPAGES='400 * extra_checks() + 400' \
                 '$ROOT/tests/data/touch_pages.c' -o bench"
    expect_json '[.culprits[].title | split(" (")[0]] ==
                 ["Check the checksum twice", "Bring the second check back"]'
    expect_json '.ranges | length == 1 and .[0].ratio < 1 and (.[0].commits | length) == 3'
}

# The repository holds a compiler, which the build makes and then runs on the benchmark.
test_a_compiler() {
    echo 'touch 100' >"$SCRATCH/benchmark.toy"
    git init -q .
    printf 'out\nerr\n' >.gitignore
    local n
    for n in 1 2 3 4 5 6 7 8; do
        cat >toyc.c <<END
#include <stdio.h>
int main(void) /* version $n */
{
    int pages;
    return scanf("touch %d", &pages) != 1 || printf("#define PAGES %d\n", pages * $((n < 6 ? 1 : 4))) < 0;
}
END
        commit "v$n"
    done
    succeeds bisect v1 v8 --no-explain --metric faults --threshold 10 --json --run ./bench --build "
        cc toyc.c -o toyc && ./toyc <'$SCRATCH/benchmark.toy' >out.h &&
        cc -include out.h '$ROOT/tests/data/touch_pages.c' -o bench"
    expect_equal "$(jq -r '.culprits[].commit' out)" "$(git rev-parse v6)"
}

test_a_commit_that_only_moved_code() {
    placed_project
    succeeds bisect base padded --build 'cc -O2 main.c work.c -o bench' --run ./bench \
        --metric faults --layouts 40 --export-json result
    expect_json '.culprits[0].causes[0].kind == "layout"' result
    expect_text out '(only|mostly) moved code'
}

test_a_slide() {
    git init -q .
    printf 'out\nerr\n' >.gitignore
    gcc -static "$ROOT/tests/data/touch_pages.c" -o "$SCRATCH/touch"
    local n
    for n in $(seq 0 40); do
        echo "exec $SCRATCH/touch $((2000 + 20 * n))" >bench
        commit "v$n"
    done
    succeeds bisect v0 v40 --no-explain --metric faults --run 'sh bench' --export-json result
    expect_text out 'gradual slide'
    expect_json '.culprits == [] and [.ranges[].kind] == ["slide"]' result
}

test_two_jobs() {
    gcc -static "$ROOT/tests/data/touch_pages.c" -o touch
    succeeds bisect --versions 100,101,102,103,300,301,302 --run './touch {version}' --jobs 2 \
        --via 'sh -c' --metric faults --threshold 10 --no-explain --json
    expect_json '[.culprits[].commit] == ["300"]'
}

# With a profile, Clang too puts code that never ran before main.
test_clang_with_pgo() {
    pgo_and_lto_sides
    sed -i 's/__builtin_constant_p(extra)/1/' ./*/main.c
    succeeds factors --metric faults --threshold 10 --train ./bench --json \
        --build 'clang -O2 main.c setting.c -o bench' --run ./bench old new
    expect_json '.factors.needed == ["pgo"]'
}

test_which_clang_flag() {
    mkdir source
    {
        printf '#ifdef __FAST_MATH__\n#define PAGES 400\n#endif\n'
        cat "$ROOT/tests/data/touch_pages.c"
    } >source/bench.c
    succeeds factors --metric faults --threshold 10 --flags -O2 '-O3 -ffast-math' source --json \
        --build 'clang {flags} bench.c -o bench' --run './bench 100'
    expect_json '.factors.needed == ["-Xclang -ffast-math"]'
}

run_tests "$@"
