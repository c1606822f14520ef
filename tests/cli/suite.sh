#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

# harness FILE NANOSECONDS: a program that prints its own times, as `go test -bench` would.
harness() {
    printf '#!/bin/sh\necho "BenchmarkSteady 1 100 ns/op"\necho "BenchmarkMoved 1 %s ns/op"\n' "$2" >"$1"
    chmod +x "$1"
}

test_times_commands() {
    cat >whyslower.ini <<'EOF'
[suite]
setup = echo {side} >>whole
[sleeps]
run = sleep {side}
cleanup = touch cleaned
[with arguments]
run = sleep
args = {side} 0
EOF
    succeeds suite 0 0.05 -r 2 --json
    expect_json '[.comparisons[] | select(.aside | not) | .name] == ["sleeps", "with arguments"]'
    expect_json '[.results[] | select(.side == "new") | .min >= 0.05] == [true, true]'
    expect_equal "$(xargs <whole)" '0 0.05'
    test -e cleaned
}

test_gates_a_harness() {
    harness old 100
    harness new 150
    echo 'echo "BenchmarkAdded 1 5 ns/op"' >>new
    fails_with 3 suite --harness ./old ./new --fail-if slower --export-json r.json \
        --export-junit r.xml --export-markdown r.md
    expect_json '[.comparisons[] | [.name, .verdict]] ==
        [["BenchmarkSteady", "same"], ["BenchmarkMoved", "slower"]]' r.json
    expect_json '.unmatched[0].name == "BenchmarkAdded" and .geomean[0].count == 2' r.json
    expect_text r.xml 'tests="2" failures="1" errors="0"'
    expect_text r.md '^\| BenchmarkMoved \| 100 ns \| 150 ns \| \+50.0% .* slower \|'
    succeeds suite --harness ./old ./new --fail-if slower --threshold 60
}

test_sides_may_be_directories() {
    mkdir 'a b' é
    harness 'a b/bench' 100
    harness é/bench 50
    cat >s.ini <<'EOF'
[printed]
run = ./bench
harness = true
[given a path]
run = ./bench >{results}
[own path]
run = ./bench >out.txt
results = out.txt
threshold = 80
EOF
    succeeds suite s.ini 'a b' é -r 20 --json
    expect_json '[.comparisons[] | select(.ratio < 0.51) | [.name, .verdict]] ==
        [["printed/BenchmarkMoved", "faster"], ["given a path/BenchmarkMoved", "faster"],
         ["own path/BenchmarkMoved", "same"]]'
}

test_sides_may_be_revisions() {
    git init -q .
    printf '[suite]\nbuild = cp source bench && echo >>%s\nharness = true\n' "$SCRATCH/builds" >whyslower.ini
    printf '[%s]\nrun = ./bench\n' one two >>whyslower.ini
    harness source 100
    git add . && git commit -qm first
    harness source 200
    git commit -qam second
    fails_with 3 suite HEAD~ HEAD -r 20 --fail-if slower
    expect_text out 'slower in 2 of 4'
    expect_equal "$(wc -l <"$SCRATCH/builds")" 2
    sed -i '/^build/d' whyslower.ini
    fails_with 3 suite HEAD~ HEAD -r 20 --fail-if slower --build 'cp source bench'
    fails_with 2 suite HEAD~ HEAD
    expect_text err 'whyslower.ini:3: \[one\]: its command would be the same on both sides'
}

test_a_stale_results_file_is_refused() {
    echo 'BenchmarkA 1 5 ns/op' >out.txt
    touch -d '1 hour ago' out.txt
    printf '[stale]\nresults = out.txt\n' >s.ini
    fails_with 1 suite s.ini true true
    expect_text err 'out.txt was not written by this run'
}

test_one_failure_leaves_the_rest() {
    harness bench 100
    printf '[broken]\nrun = {side}; echo private >&2; false\n[sound]\nharness = true\n' >s.ini
    fails_with 1 suite s.ini ./bench ./bench -r 3 --export-junit r.xml --export-json r.json
    expect_text err 'private'
    expect_text r.xml 'tests="3" failures="0" errors="1"'
    expect_json '.errors[0].name == "broken" and (.errors | tostring | test("ends") | not)' r.json
}

test_a_benchmark_broken_by_the_change_fails_the_gate() {
    harness old 100
    harness new 100
    sed -i 's/BenchmarkMoved.*op/--- FAIL: BenchmarkMoved/' new
    fails_with 1 suite --harness ./old ./new -r 3
    expect_text out 'BenchmarkMoved. could not be measured'
}

test_interrupt_reports_what_was_measured() {
    harness bench 100
    cat >>bench <<'EOF'
echo >>runs
[ "$(wc -l <runs)" -lt 7 ] || { kill -INT "$(cat pid)"; sleep 20; }
EOF
    mkdir tmp
    # shellcheck disable=SC2016 # the inner shell expands these
    TMPDIR=$PWD/tmp expect_status 130 sh -c 'echo $$ >pid; exec "$@"' sh "$WHYSLOWER" suite \
        --harness ./bench ./bench --json
    expect_json '.comparisons[0].samples == 3'
    expect_equal "$(ls tmp)" ''
}

test_needs_a_file() {
    fails_with 2 suite true true
    expect_text err 'no whyslower.ini'
}

test_unreadable_results_stay_out_of_exports() {
    printf '#!/bin/sh\nprintf "%%s\\n" name,value a,1 a,2 a,private\n' >harness
    chmod +x harness
    fails_with 1 suite --harness ./harness ./harness --export-json r.json --export-junit r.xml
    expect_text err '"private" in column 2'
    expect_json '.errors[0].message | startswith("cannot use the results of")' r.json
    reject_text r.json private
    reject_text r.xml private
}

run_tests "$@"
