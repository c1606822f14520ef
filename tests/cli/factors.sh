#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/projects.sh
. "$ROOT/tests/support/projects.sh"

# Programs are judged by the page faults that they cause, which no other load changes.
touch=$SCRATCH/touch
gcc -static "$ROOT/tests/data/touch_pages.c" -o "$touch"
by_faults=(--metric faults --threshold 10)

test_two_factors_together() {
    # shellcheck disable=SC2016
    succeeds factors "${by_faults[@]}" -L pgo 0,1 -L lto 0,1 -L debug 0,200 --env 'LTO={lto}' \
        "$touch 100 {debug}" "$touch"' 100 {debug} $(({pgo} * LTO * 300))' --export-json result.json
    expect_text out 'slower only with pgo and lto together'
    expect_text out 'pgo +lto +debug +Change'
    expect_json '.factors.needed == ["pgo", "lto"] and (.factors.table | length) == 8' result.json
    expect_json '.comparisons[0].verdict == "slower"' result.json
}

test_too_few_runs_make_no_factor_needed() {
    # Without a, NEW is as slow in two runs of three, and much faster in the third.
    # shellcheck disable=SC2016
    succeeds factors "${by_faults[@]}" -r 8 -L a 0,1 "$touch 300" --export-json result.json \
        'echo >>n{a}; '"$touch"' $(({a} || $(wc -l <n{a}) % 3 ? 900 : 1))'
    expect_text out '^Inconclusive: with a'
    expect_json '.factors | .needed == [] and (.found | not) and .enough == ["a"]' result.json
}

test_settings_that_slow_both_sides_are_not_needed() {
    succeeds factors "${by_faults[@]}" -L size 0,500 "$touch 100 {size}" "$touch 100 {size}" --json
    expect_json '.factors | .needed == [] and (.found | not)'
    succeeds factors "${by_faults[@]}" -L size 0,100 "$touch 100 {size}" "$touch 400 {size}"
    expect_text out 'No factor is needed'
}

test_a_value_may_bring_shell_syntax() {
    # shellcheck disable=SC2016
    succeeds factors "${by_faults[@]}" -L extra ',$((3 * 100))' "$touch 100" "$touch 100 {extra}" --json
    expect_json '.factors.needed == ["extra"]'
}

test_setup_is_redone_for_each_setting() {
    # shellcheck disable=SC2016
    succeeds factors "${by_faults[@]}" -L a 0,1 -L b 0,1 -L c 0,1 --json \
        --setup 'echo $(({a} * (1 - {c}) * 300 + {b})) >extra' \
        "read -r n <extra; $touch 100" "read -r n <extra; $touch 100 \$n"
    expect_json '.factors.needed == ["a"]'
}

test_gcc_with_pgo_and_lto() {
    pgo_and_lto_sides
    succeeds factors "${by_faults[@]}" -L lto ,-flto --train ./bench --json \
        --build 'gcc -O2 {lto} main.c setting.c -o bench' --run ./bench old new
    expect_json '.factors.needed == ["lto", "pgo"]'
}

test_which_flag() {
    mkdir source
    {
        printf '#if __FINITE_MATH_ONLY__\n#define PAGES 400\n#endif\n'
        cat "$ROOT/tests/data/touch_pages.c"
    } >source/bench.c
    succeeds factors "${by_faults[@]}" --flags '-O1 -DA' '-O1 -ffast-math -DB' source --json \
        --build 'gcc {flags} bench.c -o bench' --run './bench 100'
    expect_json '.factors.needed == ["-ffinite-math-only"]'
}

test_bad_input() {
    fails_with 2 factors -L used 0,1 -L spare 0,1 'echo {used}' true
    expect_text err '\{spare\} is unused'
    fails_with 2 factors -L a 1 'echo {a}' true
    expect_text err 'needs from 2'
    fails_with 2 factors true true
    expect_text err 'name the factors'
    fails_with 2 factors --flags -O2 -O3 --build make --run true
    expect_text err '\{flags\} is unused'
    fails_with 2 factors --flags -O2 ' -O2' --build 'cc {flags}' --run true
    expect_text err 'the same flags'
    fails_with 1 factors -L a 0,1 'echo {a}' false
    expect_text err NEW
}

run_tests "$@"
