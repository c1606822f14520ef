#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

test_an_ordinary_user_gets_every_check() {
    as_user doctor --time 0 --json true >out
    expect_json '[.checks[].name] == ["governor", "turbo", "smt", "cores", "steal", "throttling", "load", "profiler"]'
    expect_json 'all(.checks[]; (.status == "warning") == has("remedy"))'
    expect_json '.noise.seconds_needed > 0 and .noise.pairs >= 8'
    expect_equal "$(ls)" out
}

test_the_answer_names_the_change() {
    succeeds doctor --time 0 --threshold 5
    expect_text out '^A 5% change takes about [0-9.]+ (s|min) to see here\.$'
    fails_with 1 doctor false
}

run_tests "$@"
