#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

DATA=$ROOT/tests/data/results
EXAMPLES=$ROOT/examples/results

test_shows_every_format() {
    local file
    for file in "$DATA"/*; do
        succeeds report "$file"
        expect_text out 'holds [0-9]+ benchmark'
        succeeds report "$file" "$file" --json --fail-if slower,faster
        expect_json '.comparisons | length > 0 and all(.ratio == 1)'
        reject_text out '\bnan\b'
    done
}

test_compares_two_files() {
    fails_with 3 report "$EXAMPLES/old.csv" "$EXAMPLES/new.csv" --fail-if slower --export-json r.json
    expect_text out 'NEW is slower in 1 of 3 benchmarks: .parse'
    expect_json '[.comparisons[].verdict] == ["slower", "inconclusive", "faster"]' r.json
    expect_json '.geomean[0].count == 3 and (.results | length) == 6' r.json
}

test_inconclusive_says_what_would_give_same() {
    local threshold
    succeeds report "$EXAMPLES/old.csv" "$EXAMPLES/old.csv"
    threshold=$(sed -n 's/.*is ruled out, and .--threshold \([0-9]*\). would give.*/\1/p' out)
    succeeds report "$EXAMPLES/old.csv" "$EXAMPLES/old.csv" --threshold "$threshold" --fail-if inconclusive
    fails_with 3 report "$EXAMPLES/old.csv" "$EXAMPLES/old.csv" --threshold $((threshold - 1)) --fail-if inconclusive
}

test_a_crash_is_not_faster() {
    echo '{"results": [{"command": "a", "times": [9, 9, 9], "exit_codes": [0, 0, 0]},
        {"command": "b", "times": [1, 1, 1], "exit_codes": [null, 1, 1]}]}' >h.json
    succeeds report h.json --json
    expect_json '.comparisons[0].verdict == "inconclusive" and any(.notes[]; test("status 0"))'
}

test_a_file_beyond_the_limit_is_refused_unread() {
    truncate -s 1025M huge.json
    fails_with 1 report huge.json
    expect_text err 'larger than the limit of 1 GiB'
}

test_rates_are_exported_as_seconds() {
    succeeds report "$DATA/jmh.json" --json
    expect_json '.results[0] | .mean == 0.00025 and .rate.mean == 4000 and .times[2] == 0.0005'
}

test_configurations_in_one_file_are_compared() {
    printf 'note: %s\nBenchmarkA 1 %s ns/op\nBenchmark%s 1 5 ns/op\n' before 100 B after 200 C >go.txt
    succeeds report go.txt --json
    expect_json '.comparisons | length == 1 and .[0].verdict == "slower"'
    expect_json '[.unmatched[].name] == ["BenchmarkB", "BenchmarkC"]'
}

test_metric_and_direction_can_be_chosen() {
    echo 'BenchmarkA 1 10 ns/op 16 B/op 50 hits' >old
    echo 'BenchmarkA 1 10 ns/op 64 B/op 90 hits' >new
    succeeds report old new --fail-if slower
    expect_text out 'memory .* higher'
    fails_with 3 report old new --fail-if slower --metric memory
    succeeds report old new --fail-if slower --metric hits
    fails_with 3 report old new --fail-if slower --metric hits --better lower
    fails_with 1 report old new --metric heat
    expect_text err "only 'time', 'memory', 'hits'"
}

test_a_gate_cannot_pass_on_nothing() {
    fails_with 1 report "$DATA/go.txt" "$DATA/jmh.json" --fail-if slower
    expect_text err 'no benchmark in common'
    fails_with 2 report "$DATA/jmh.json" --fail-if slower
}

test_saved_result_shows_whole() {
    succeeds compare -r 6 'sleep 0.001' 'sleep 0.05' --export-json saved.json
    mv out first
    succeeds report saved.json
    diff first out
    succeeds report saved.json --json
    diff <(jq -S . saved.json) <(jq -S . out)
    fails_with 2 report saved.json --threshold 500 --fail-if slower
    expect_text err 'finished verdicts, which --threshold cannot change'
    succeeds report saved.json saved.json --json
    expect_json '[.comparisons[].ratio] == [1, 1]'
}

test_pipes_and_gzip() {
    gzip -c "$DATA/pyperf.json" >p.gz
    succeeds report - --json <p.gz
    expect_json '.results[0].mean == 2.5'
    head -c 60 p.gz >cut.gz
    fails_with 1 report cut.gz
    expect_text err 'cut.gz: the gzip data is damaged'
    fails_with 1 report /dev/zero
    fails_with 1 report missing.json
    expect_text err 'missing.json: No such file'
}

test_folder_adds_processes() {
    mkdir runs
    echo 'BenchmarkA 1 10 ns/op' >runs/1.txt
    echo 'BenchmarkA 1 30 ns/op' >runs/2.txt
    succeeds report runs --json
    expect_json '.results[0] | .processes == 2 and .mean == 2e-8'
}

test_criterion_baselines() {
    local baseline
    for baseline in main:100 base:1 new:300; do
        mkdir -p "c/fib 20/${baseline%:*}"
        echo '{"full_id": "fib/20"}' >"c/fib 20/${baseline%:*}/benchmark.json"
        echo "{\"iters\": [1, 1], \"times\": [${baseline#*:}, ${baseline#*:}]}" \
            >"c/fib 20/${baseline%:*}/sample.json"
    done
    succeeds report c:main c --json
    expect_json '.comparisons[0] | .name == "fib/20" and .ratio == 3'
    fails_with 1 report c:other
}

test_names_stay_text() {
    local name='=1+1 <b>&\"]]> | *x* [a](b) \u001b[31m\u0001\nend'
    printf '[{"name": "%s", "unit": "s", "value": %s}]' "$name" 1 >old.json
    printf '[{"name": "%s", "unit": "s", "value": %s}]' "$name" 9 >new.json
    succeeds report old.json new.json --export-junit r.xml --export-csv r.csv \
        --export-markdown r.md --export-html r.html
    reject_text out $'\x1b'
    reject_text r.html '<b>&'
    expect_text r.csv "^\"'=1"
    expect_text r.md '^\| .*\\<b\\>.* \\\| \\\*x.* end \| 1.00 s'
    python3 -c 'import xml.etree.ElementTree as tree
case = tree.parse("r.xml").find("testsuite/testcase")
assert case.get("name").startswith("=1+1 <b>&\"]]>") and case.find("failure") is not None'
}

test_a_respelled_name_is_the_same_benchmark() {
    printf '%s\n' name,value Parse,1 parse,2 parse,3 'ls -l,1' 'ls -l,1' 'ls -L,5' a,1 A,2 >old.csv
    succeeds report old.csv --json
    expect_json '[.results[] | [.command, .mean]] ==
                 [["parse", 2], ["ls -l", 1], ["ls -L", 5], ["a", 1], ["A", 2]]'
    printf '%s\n' name,value PARSE,8 >new.csv
    succeeds report old.csv new.csv --json
    expect_json '[.comparisons[].ratio] == [4] and (.unmatched | length) == 4'
}

test_a_header_says_what_was_measured() {
    local header
    for header in time:wall:slower speed:throughput:faster 'Peak memory:peak memory:slower'; do
        printf 'name,%s\na,1\n' "${header%%:*}" >old.csv
        printf 'name,%s\na,9\n' "${header%%:*}" >new.csv
        succeeds report old.csv new.csv --json
        expect_equal "$(jq -r '.comparisons[0] | .metric + ":" + .verdict' out)" "${header#*:}"
    done
}

test_a_column_for_each_side() {
    printf '%s\n' 'name,Before (s),After (ms)' a,1,2000 b,4,1000 c,1, >sides.csv
    fails_with 3 report sides.csv --fail-if slower --json
    expect_json '[.comparisons[] | [.name, .ratio]] == [["a", 2], ["b", 0.25]]'
    expect_json '[.unmatched[].name] == ["c"]'
    printf '%s\n' old,new 1,2 1,2 >lone.csv
    succeeds report lone.csv --json
    expect_json '[.comparisons[].ratio] == [2]'
}

test_a_database_is_pointed_to_history() {
    succeeds history add "$ROOT/examples/history/timings.csv" --db h.db
    fails_with 1 report h.db
    expect_text err 'h.db is a database; use .whyslower history report'
}

run_tests "$@"
