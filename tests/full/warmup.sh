#!/bin/bash
# The tiers of real programs on all five runtimes.
# shellcheck disable=SC2016 # jq expands these
. "$(dirname "$0")/../support/harness.sh"
EXAMPLES=$ROOT/examples/warmup

# method NAME: that hot method of the last series.
method() { echo "(.series[-1].methods[] | select(.name == \"$1\"))"; }
setting() { echo "(.tiering[0].settings[] | select(.setting == \"$1\"))"; }

# Prints the command that runs the example on that version of .NET.
dotnet_example() {
    local dotnet
    dotnet=$("$ROOT/scripts/need-conda" "dotnet-sdk=$1")/lib/dotnet/dotnet
    [ -e "$SCRATCH/net$1" ] || "$EXAMPLES/dotnet/build" "$dotnet" "$SCRATCH/net$1" >&2
    echo "$dotnet $SCRATCH/net$1/prefix.dll"
}

test_dotnet_9_is_slower_in_osr_code_only() {
    succeeds warmup --threshold 30 --max-time 400 --export-json result "$(dotnet_example 8) 400" "$(dotnet_example 9) 400"
    expect_json "$(method Prefix::CommonLength) | .reached_last_tier and .tiers[0].calls > 30" result
    expect_json "$(method Prefix::CommonLength) | [.events[].tier] as \$tiers
        | \$tiers[:2] == [\"QuickJitted\", \"OptimizedTier1OSR\"] and \$tiers[-1] == \"OptimizedTier1\"" result
    expect_json '[.comparisons[].verdict] == ["slower", "same"]' result
    expect_json '.causes[0] | [.kind, .subject, .tier] == ["warmup", "Prefix::CommonLength", "OptimizedTier1OSR"]' result
    expect_text out 'ran as OSR code'
    sed -n '/the hot loop/,$p' out >loops
    expect_text loops '> .* jnb '
}

test_dotnet_bare_command() {
    succeeds --max-time 400 --json "$(dotnet_example 8)" "$(dotnet_example 9)"
    expect_json '.causes[0] | .kind == "warmup" and .tier == "OptimizedTier1OSR"'
}

test_dotnet_too_short_and_other_settings() {
    succeeds warmup -r 3 "$(dotnet_example 8) 20" "$(dotnet_example 9) 20"
    expect_text out 'Once steady, NEW is inconclusive, since the runs end (too soon|while .* is still OSR code)'
    expect_text out 'had not reached its last tier: it still ran as OSR code'
    succeeds warmup --tiers --threshold 10 --json "$(dotnet_example 9)"
    expect_json '.tiering[0].settings[1:] | length == 4 and all(.took_effect)'
    expect_json '.tiering[0].use | startswith("DOTNET_")'
    expect_json "$(method Prefix::CommonLength).estimated_saving_seconds > 0"
}

test_hotspot() {
    "$ROOT/scripts/need" default-jdk-headless
    javac -d . "$EXAMPLES/Primes.java"
    mkdir "it's é"
    TMPDIR="$PWD/it's é" succeeds warmup -r 2 --tiers --json 'java Primes 150'
    expect_json '.series[0].runtime == "HotSpot"'
    expect_json "$(method Primes::countPrimes) | (.events[0].tier | startswith(\"tier 3\"))
        and .tiers[-1].tier == \"tier 4\""
    expect_json "$(setting -XX:TieredStopAtLevel=1).took_effect and $(setting -XX:-TieredCompilation).took_effect"

    # The command line wins over JAVA_TOOL_OPTIONS, and the log shows it.
    succeeds warmup -r 1 --tiers --json 'echo $$ >>pids; exec java -XX:TieredStopAtLevel=4 Primes 50'
    expect_json "$(setting -XX:TieredStopAtLevel=1).outcome == \"no-effect\""
    while read -r pid; do [ ! -e "/tmp/perf-$pid.map" ] || fail "a perf map is left"; done <pids
}

# node_with_settings SPEC: leaves the result in `out`.
node_with_settings() {
    succeeds warmup -r 3 --tiers --json "$("$ROOT/scripts/need-conda" "$1")/bin/node $EXAMPLES/checksum.js"
    expect_json "$(method checksum) | [.events[].tier] | index(\"TurboFan\")"
    expect_json '.causes[0] | .kind == "warmup" and .subject == "checksum"'
    expect_equal "$(echo *)" 'err out'
}

test_node_18() {
    node_with_settings nodejs=18
    expect_json "$(setting '--no-opt --no-sparkplug').took_effect and $(setting --no-opt).took_effect"
}

test_node_26() {
    node_with_settings nodejs=26
    expect_json "$(setting --max-opt=0).took_effect and $(setting --max-opt=1).took_effect"
    expect_json "$(method checksum) | any(.events[].tier; endswith(\"OSR\"))"
}

test_pypy() {
    "$ROOT/scripts/need" pypy3
    succeeds warmup -r 3 --tiers --json "pypy3 $EXAMPLES/collatz.py"
    expect_json "$(method collatz_steps) | .events[0] == {tier: \"trace\", iteration: 0} and .reached_last_tier"
    expect_json '.causes[0] | .subject == "collatz_steps" and .tier == "interpreter"'
    expect_json "$(setting '--jit off').took_effect"
}

test_julia_compiles_the_same_code_for_int_and_uint() {
    local julia
    julia=$("$ROOT/scripts/need-conda" julia)/bin/julia
    succeeds warmup --threshold 10 --max-time 400 --export-json result "$julia $EXAMPLES/twins.jl"
    expect_json '[.comparisons[].verdict] == ["same", "same"]' result
    expect_json '[.series[].methods[0].name] | sort == ["scramble", "scramble#2"]' result
    expect_text out 'run the same machine code'

    sed 's/xor(state, state << 13)/xor(state, state >> 13)/; s/^exit(\(.*\) ? 0 : 1)/\1/' \
        "$EXAMPLES/twins.jl" >shifts.jl
    succeeds warmup -r 1 --tiers --export-json result "$julia shifts.jl 20"
    expect_text out 'run different machine code'
    expect_text out 'sar .* shr '
    expect_json "$(setting -O0).took_effect" result
}

# Real luck depends on the processor, so the example prints made-up times, but for its logged run.
test_julia_blames_the_luck_of_a_process() {
    local julia
    julia=$("$ROOT/scripts/need-conda" julia)/bin/julia
    sed 's/stop - start/!haskey(ENV, "JITDUMPDIR") ? 10^6 + 10^5 * (label == ENV["LUCKY"]) : stop - start/' \
        "$EXAMPLES/tables.jl" >lucky.jl
    succeeds warmup -r 4 --export-json result \
        "if rm turn; then LUCKY=signed; else LUCKY=unsigned; touch turn; fi; export LUCKY; $julia lucky.jl"
    expect_text out 'The cause is not the code'
    expect_json '.causes[0].kind == "placement"' result
}

run_tests "$@"
