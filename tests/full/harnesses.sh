#!/bin/bash
# Real harnesses: what they write today is read, and `suite` can drive them.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

test_google_benchmark() {
    "$ROOT/scripts/need" g++ libbenchmark-dev
    cat >b.cc <<'EOF'
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
template <class T> void Timed(benchmark::State &state) {
    double seconds = state.range(0) == 1 ? atof(getenv("SECONDS_TAKEN")) : 0.001;
    for (auto _ : state)
        state.SetIterationTime(seconds);
    FILE *log = fopen("ran", "a");
    fprintf(log, "%d\n", (int)state.range(0));
    fclose(log);
}
BENCHMARK_TEMPLATE(Timed, int *)->DenseRange(1, 2)->UseManualTime()->Iterations(3);
BENCHMARK_MAIN();
EOF
    g++ b.cc -lbenchmark -lpthread -o bench
    SECONDS_TAKEN=0.5 ./bench --benchmark_repetitions=3 --benchmark_out=saved.json >console 2>&1
    succeeds report saved.json --json
    expect_json '[.results[] | [.mean, .count]] == [[0.5, 3], [0.001, 3]]'
    fails_with 1 report console
    expect_text err 'benchmark_format=json'

    rm ran
    succeeds suite --harness 'env SECONDS_TAKEN=1 ./bench' 'env SECONDS_TAKEN=2 ./bench' --json
    expect_json '[.comparisons[] | select(.aside | not) | .verdict] == ["slower", "same"]'
    # The decided benchmark was left out of the later runs.
    [ "$(grep -c 1 ran)" -lt "$(($(grep -c 2 ran) / 2))" ]
}

test_go() {
    "$ROOT/scripts/need" golang-go
    local side
    for side in 1 20; do
        mkdir "$side"
        echo 'module example' >"$side/go.mod"
        cat >"$side/nap_test.go" <<EOF
package example
import ("testing"; "time")
func BenchmarkNap(b *testing.B) {
    b.ReportAllocs()
    for i := 0; i < b.N; i++ { time.Sleep($side * 5 * time.Millisecond) }
}
EOF
    done
    export GOCACHE=$SCRATCH/go-cache GOPROXY=off
    (cd 1 && go test -bench=. -benchtime=2x -count=3) >saved.txt
    succeeds report saved.txt --json
    expect_json '.results[0] | .count == 3 and .processes == 1 and .mean >= 0.005'
    printf '[suite]\nbuild = go test -c -o bench\n[go]\nharness = true\n' >whyslower.ini
    echo 'run = ./bench -test.bench=. -test.benchtime=1x' >>whyslower.ini
    fails_with 3 suite ./1 ./20 --fail-if slower
    expect_text out 'slower in .go/BenchmarkNap'
}

test_pytest_benchmark() {
    "$ROOT/scripts/need" python3-pytest-benchmark
    cat >test_nap.py <<'EOF'
import os, time
def test_nap(benchmark):
    benchmark.pedantic(time.sleep, (float(os.environ["NAP"]),), rounds=2)
EOF
    printf '[py]\nenv = NAP={side}\nrun = /usr/bin/python3 -m pytest -q --benchmark-json={results}\n' >s.ini
    succeeds suite s.ini 0.001 0.1 -r 2 --json
    expect_json '.results[1] | .command == "py/test_nap.py::test_nap" and .min >= 0.1 and .count == 2'
}

test_hyperfine() {
    "$ROOT/scripts/need" hyperfine
    hyperfine -N -r 3 -L nap 0.01,0.02 'sleep {nap}' --export-json h.json --export-csv h.csv >/dev/null 2>&1
    local file
    for file in h.json h.csv; do
        succeeds report "$file" --json
        expect_json "[.results[].mean * 1e9 | round] == $(jq -c '[.results[].mean * 1e9 | round]' h.json)"
    done
}

run_tests "$@"
