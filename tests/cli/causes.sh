#!/bin/bash
# The bare command on programs whose cause is known. The effects are many times the run's own time.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

BIN=$SCRATCH/bin
mkdir "$BIN"

# planted NAME FLAG...
planted() {
    [ -e "$BIN/$1" ] || gcc -O2 -g -fno-toplevel-reorder -fomit-frame-pointer -pthread "${@:2}" \
        "$ROOT/tests/programs/planted.c" -o "$BIN/$1"
}
planted old
planted parse -DPARSE=24

# It stops once the difference is explained, so the long limit only serves a busy machine.
PATIENT=(--profile-time 60 --export-json result)
investigate() { succeeds "${PATIENT[@]}" "$@"; }

# expect_cause JQ_CONDITION: of the first cause. The list is always sorted and adds up.
expect_cause() {
    expect_json ".causes[0] | $1" result
    expect_json '[.causes[].share] | (add - 1 | fabs) < 1e-6 and . == (sort | reverse)' result
}

test_names_the_changed_function_and_shows_its_instructions() {
    investigate --export-html page.html "$BIN/old" "$BIN/parse"
    expect_cause '.kind == "code" and .subject == "parse_row" and .share > 0.7 and .low > 0'
    expect_json '.functions[0] | .name == "parse_row" and .status == "changed"' result
    expect_json '.outputs == "same"' result
    expect_text out 'in .?parse_row.?, whose code changed'
    expect_text out 'NEW: parse_row'
    expect_text out '[0-9]+% .*(imul|mul|madd|lea|xor|eor|sub)'
    [ "$(grep -n -m1 '^NEW is' out | cut -d: -f1)" = 1 ] || fail "the verdict is not first"
    expect_text page.html '__libc_start_main'
    reject_text result 'imul|planted\.c:'
}

test_ordinary_user_in_threads_of_child_processes() {
    for profiler in auto ptrace; do
        rm -f result
        expect_status 0 as_user "${PATIENT[@]}" --metric cpu --profiler $profiler \
            "$BIN/old far" "$BIN/parse far"
        expect_cause '.subject == "parse_row"'
    done
    expect_json '.split.profiler == "ptrace"' result
}

test_closed_perf_falls_back_and_closed_ptrace_leaves_the_coarse_split() {
    gcc "$ROOT/tests/programs/forbid.c" -o forbid
    expect_status 0 ./forbid perf "$WHYSLOWER" "${PATIENT[@]}" "$BIN/parse" "$BIN/old"
    expect_json '.split.profiler == "ptrace"' result
    expect_cause '.subject == "parse_row" and .high < 0 and .share > 0.7'

    # LeakSanitizer needs ptrace itself.
    ASAN_OPTIONS=detect_leaks=0 expect_status 0 ./forbid both "$WHYSLOWER" "${PATIENT[@]}" \
        "$BIN/old" "$BIN/parse"
    expect_text out 'perf_event_open is not available.*ptrace is not available'
    expect_json '.split.user.low > 0 and .comparisons[0].verdict == "slower"' result
    expect_cause '.kind == "unknown"'
}

test_program_that_the_kernel_hides_gets_no_false_cause() {
    planted hidden -DPARSE=80
    chmod 111 "$BIN/hidden"
    expect_status 0 as_user "${PATIENT[@]}" --metric cpu --profiler perf "$BIN/old" "$BIN/hidden"
    expect_text out 'the kernel hid most of the run|perf_event_open is not available'
    expect_cause '.kind == "unknown"'
}

test_brief_threads_are_not_taken_for_the_kernel() {
    investigate --metric cpu "$BIN/old brief" "$BIN/parse brief"
    expect_json '.causes[0].subject == "brief" or .split.profiler == "ptrace"' result
}

test_same_code_under_a_changed_caller() {
    planted calls -DCALLS=24
    investigate "$BIN/old" "$BIN/calls"
    expect_cause '.kind == "code" and .subject == "checksum" and .caller == "main"'
    expect_text out 'NEW: main'
}

test_same_program_with_other_input() {
    investigate "$BIN/old 0" "$BIN/old 24"
    expect_cause '.kind == "code" and .subject == "checksum" and .reason == "input"'
}

test_same_code_with_another_initial_value() {
    echo 'long rounds = ROUNDS; int main(void) { for (volatile long i = rounds; i > 0; i--); }' >main.c
    gcc -O2 -DROUNDS=500000 main.c -o few
    gcc -O2 -DROUNDS=20000000 main.c -o many
    investigate --metric cpu ./few ./many
    expect_cause '.kind == "code" and .subject == "main" and .reason == "data"'
    expect_json '.variables == ["rounds"]' result
}

test_function_that_only_moved() {
    planted padded -DPADDING
    investigate "$BIN/old layout" "$BIN/padded layout"
    expect_cause '.kind == "layout" and .subject == "at_the_mercy_of_layout" and .suspected'
    expect_text out 'only moved, so layout is suspected'
    expect_text out 'whyslower --build'
}

test_time_that_inlining_moved_is_no_cause() {
    planted inlined '-DSTEP=static inline' -DPARSE=24
    investigate "$BIN/old walk" "$BIN/inlined walk"
    expect_cause '.subject == "parse_row"'
    expect_json 'all(.causes[]; .subject != "walk" and .subject != "step" or has("with"))' result
    expect_text out 'time merely moved|time moved between'
}

test_shared_library_and_stripped_program() {
    mkdir a b
    planted a.so -shared -fPIC -Dmain=library_main
    planted b.so -shared -fPIC -Dmain=library_main -DPARSE=24
    cp "$BIN/a.so" a/libwork.so && cp "$BIN/b.so" b/libwork.so
    echo 'int library_main(int, char **); int main() { return library_main(0, 0); }' >main.c
    # shellcheck disable=SC2016 # for the loader
    gcc -s main.c -La -lwork -Wl,-rpath,'$ORIGIN' -o a/main && cp a/main b/main
    investigate a/main b/main
    expect_cause '.subject == "parse_row" and .file == "libwork.so" and .reason == "changed"'

    strip -o old "$BIN/old" && strip -o new "$BIN/parse"
    investigate ./old ./new
    expect_cause '.kind == "code" and (.subject | startswith("sub_"))'
}

test_kernel_time_with_its_faults() {
    planted faults -DPAGES=8192
    investigate --metric cpu "$BIN/old" "$BIN/faults"
    expect_cause '.kind == "kernel"'
    expect_json '.split.kernel.faults | .[1] - .[0] > 500' result
    expect_text out 'page faults went from'
}

test_a_script_that_starts_more_programs() {
    investigate --metric cpu '/bin/true; :' "$(printf '/bin/true; %.0s' {1..30}):"
    expect_json '.split.programs | .[1] - .[0] == 29' result
    expect_text out 'programs that a run starts went from'
    reject_text out 'computing in user mode'
}

test_waiting_and_differing_outputs_of_scripts() {
    investigate 'echo $$; echo one' 'echo $$; echo two; sleep 0.08'
    expect_cause '.kind == "waiting" and .subject == null'
    expect_json '.outputs == "differ"' result
    expect_text out 'outputs differ, first at line 2'
    expect_text out 'NEW: two'
}

test_no_difference_gets_no_cause() {
    cp "$BIN/old" copy
    investigate -r 6 --threshold 90 "$BIN/old 8" './copy 8'
    expect_json '.causes == [] and (has("split") | not)' result
    reject_text out '^Why'
}

test_no_explain_stops_after_the_verdict() {
    investigate --no-explain "$BIN/old" "$BIN/parse"
    expect_json '.comparisons[0].verdict == "slower" and (has("causes") | not)' result
}

test_a_command_that_fails_later_keeps_its_verdict() {
    local flaky="echo >>count; [ \$(wc -l <count) -le 16 ] && $BIN/parse"
    investigate -w 0 -r 12 --metric cpu 'true;' "$flaky"
    expect_json '.comparisons[0].verdict == "slower"' result
    expect_text out 'Profiling failed: NEW'
}

test_interrupt_while_profiling_keeps_the_verdict() {
    local hang='grep -q "^TracerPid:.[1-9]" /proc/self/status && echo $$ >pid && exec sleep 99'
    "$WHYSLOWER" "${PATIENT[@]}" --metric cpu --profiler ptrace 'true;' "$hang; $BIN/parse" >early &
    until [ -s pid ]; do kill -0 $! && sleep 0.02; done
    expect_text early 'NEW is .*slower'
    kill -INT $!
    expect_status 130 wait $!
    expect_status 1 kill -0 "$(cat pid)"
    expect_cause '.kind == "unknown"'
}

test_via_splits_coarsely_with_a_note() {
    printf '#!/bin/sh\nexec sh -c "$*"\n' >hop && chmod +x hop
    investigate --via ./hop "$BIN/old" "$BIN/parse"
    expect_text out 'Functions were not profiled'
    expect_json '.split | .user.low > 0 and (has("profiler") | not)' result
}

run_tests "$@"
