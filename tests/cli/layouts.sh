#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/projects.sh
. "$ROOT/tests/support/projects.sh"

BUILD='cc -O2 main.c work.c -o program'

test_variants_move_code_data_and_heap_without_compiling_again() {
    placed_project
    expect_varied "echo >>'$SCRATCH/builds'; $BUILD" ./program
    # As built, and once more with a section for each function.
    expect_equal "$(wc -l <"$SCRATCH/builds")" 4
    expect_json "$LAYOUTS | .verdict == \"slower\" and .ratio > 1.04 and .ratio < 1.07" result
    expect_json "$LAYOUTS | .layouts.spread | .layout > 0.1 and .noise < 0.05" result
}

test_padding_is_layout_and_more_work_is_code() {
    placed_project
    local options=(--json -r 12 --seed 2 --metric faults --layouts 8 --build "$BUILD" --run ./program)
    succeeds "${options[@]}" base padded
    expect_json '.comparisons[0] | .scope == "as-built" and .verdict == "slower" and .ratio > 1.5'
    expect_json '[.causes[].kind] == ["layout"]'
    expect_json "$LAYOUTS | .verdict == \"same\" and .layouts.best.verdict == \"faster\""

    # The options that it prints make the layout that it measured.
    local link
    link=$(jq -r "$LAYOUTS | .layouts.best.options" out)
    git checkout -q padded
    eval "$BUILD -ffunction-sections -fdata-sections $link"
    PLACES=places ./program
    [ $(($(cut -d' ' -f1 places) % 64)) -lt 32 ] || fail "the best layout is a slow one"

    succeeds "${options[@]}" base more
    expect_json '[.causes[].kind] == ["code"]'
}

test_differing_sides_get_layouts_unasked() {
    succeeds -r 12 --profile-time 0 --export-json result --build 'make PADDING={bytes}' \
        -L bytes 16,48 --run ./program "$ROOT/examples/layout"
    expect_json '.causes[0].kind == "layout"' result
    expect_text out 'slower as built, but .* across [0-9]+ layouts'
}

test_a_build_that_bypasses_the_wrappers_gets_a_note() {
    placed_project
    succeeds compare --json -r 2 --layouts 4 --build "$(command -v gcc) main.c work.c" \
        --run ./a.out base more
    expect_json '[.comparisons[].scope] | unique == ["as-built"]'
    expect_json '.notes | any(test("Layouts were not varied.*a.out.*wrappers"))'

    succeeds compare -r 2 --layouts 4 --build true --run true base more
    expect_text out 'runs no program or library that its build linked'
}

test_a_variant_that_fails_is_not_reported_and_not_left_in_place() {
    placed_project
    local run='! grep -q layout_shift_heap program && ./program'
    succeeds compare --json -r 2 --layouts 4 --build "$BUILD" --run "$run" base base
    expect_json '[.comparisons[].scope] | unique == ["as-built"]'
    expect_json '.notes | any(test("not varied.*layout with seed"))'

    # Nor after a kill while the variant is in place.
    run="if grep -q layout_shift_heap program; then kill -9 \$(cat '$PWD/pid'); sleep 5; fi; ./program"
    expect_status 137 bash -c 'echo $$ >pid; exec "$@"' - "$WHYSLOWER" compare -r 2 --layouts 4 \
        --build "$BUILD" --run "$run" base base
    succeeds compare -r 2 --build "$BUILD" --run '! grep -q layout_shift_heap program' base base
}

test_layouts_that_cannot_work_are_refused() {
    fails_with 2 compare --layouts 5 true true
    expect_text err 'needs --build'
    fails_with 2 compare --layouts 1 --build true --run true . .
    expect_text err 'at least 2'
}

run_tests "$@"
