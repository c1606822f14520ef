#!/bin/bash
# hyperfine's options, usage errors and help.
# shellcheck disable=SC2016
source "$(dirname "$0")/../support/harness.sh"

test_hooks_run_in_order() {
    succeeds compare -w 1 -r 1 -s 'echo s >>log' -p 'echo p >>log' -C 'echo C >>log' \
        -c 'echo c >>log' 'echo r >>log' 'echo r >>log'
    expect_equal "$(xargs <log)" 's s p r C p r C p r C p r C c c'
}

test_prepare_for_each_side() {
    succeeds compare -r 3 -p 'echo a >turn' -p 'echo b >turn' 'grep -q a turn' 'grep -q b turn'
    fails_with 2 compare -p x -p y -p z true true
}

test_setups_that_undo_each_other_run_again() {
    succeeds compare -r 4 -L v 1,2 -s 'echo {v} >version' 'grep -q {v} version'
    expect_text out 'undo each other'
    succeeds compare -r 4 -L v 1,2 -s 'echo {v} >>file{v}' 'grep -q {v} file{v}'
    expect_equal "$(cat file1 file2 | xargs)" '1 2'
    mkdir built
    echo 'grep -q "$1" built/version' >check
    succeeds compare -r 4 -L v 1,2 -s 'echo {v} >built/version' 'sh check {v}'
    expect_text out 'undo each other'
    succeeds compare -r 4 -L v 1,2 -s 'echo {v} >file{v}' 'grep -q {v} file{v}'
    reject_text out 'undo each other'
}

test_input_from_a_pipe_is_refused() {
    fails_with 1 compare --input <(echo data) cat cat
    expect_text err 'only one run could read'
}

test_server_from_setup_lives_until_the_end() {
    succeeds compare -r 2 -s 'sleep 99 & echo $! >pid' 'kill -0 $(cat pid)' true
    [ ! -e "/proc/$(cat pid)" ]
}

test_server_that_becomes_a_daemon_late_lives_too() {
    succeeds compare -r 2 \
        -s '[ -e gate ] || { mkfifo gate; { cat gate; sleep 99 & echo $! >pid; } & echo $! >parent; }' \
        '[ -e pid ] || { echo >gate; while [ -e /proc/$(cat parent) ]; do sleep 0.01; done; }
         kill -0 $(cat pid)' true
    [ ! -e "/proc/$(cat pid)" ]
}

test_cleanup_runs_after_a_failure() {
    fails_with 1 compare -c 'touch cleaned' false true
    [ -e cleaned ]
    fails_with 1 compare -p 'echo why >&2; exit 4' true true
    expect_text err 'the --prepare command of (OLD|NEW) .* status 4'
}

test_parameters() {
    succeeds compare --json -r 1 -L a 'x,y\,z' -L b 1,2 'echo {a}{b}'
    expect_json '[.results[].command] == ["echo x1", "echo y,z1", "echo x2", "echo y,z2"]'
    expect_json '.results[1].parameters == {a: "y,z", b: "1"}'
    succeeds compare --json -r 1 -P n 0.1 0.3 -D 0.1 -n 'at {n}' 'echo {n}'
    expect_json '[.results[].command] == ["at 0.1", "at 0.2", "at 0.3"]'
    fails_with 2 compare -L n 1,2 true
    expect_text err '\{n\} is not used'
}

test_shell_only_where_needed_and_for_both_sides() {
    # The shell's own echo takes --version for text.
    succeeds compare -r 1 --show-output 'echo --version' "true '|' \\;"
    expect_text out coreutils
    succeeds compare -r 1 --show-output 'echo --version' 'true | true'
    reject_text out coreutils
    succeeds compare -r 1 -N --show-output 'echo $HOME' true
    expect_text out '^\$HOME$'
    succeeds compare -r 1 -S 'bash --norc' '[[ -n $BASH ]]' true
    succeeds compare -r 1 'A=1 printenv A' 'cd /'
}

test_input_output_and_environment() {
    echo word >in
    succeeds compare -r 2 --input in --output ./copy --env A=1 --env B='2 3' cat cat
    cmp in copy
    succeeds compare -r 1 --env A=1 --env B='2 3' --output pipe '[ "$A$B" = "12 3" ]' 'test -p /dev/stdout'
    echo unread | succeeds compare -r 1 '! read -r line' true
    fails_with 1 compare --input absent cat cat
    expect_text err "cannot read 'absent'"
}

test_ignore_failure() {
    succeeds compare --json -i -r 2 'exit 7' true
    expect_json '.results[0].exit_codes == [7, 7] and (.notes | any(test("2 runs of OLD failed")))'
}

test_time_unit_and_style() {
    succeeds compare -r 2 -u microsecond 'sleep 0.01' true
    expect_text out '[0-9]{5} µs'
    succeeds compare -r 2 --style none true true
    [ ! -s out ]
}

test_usage_errors_name_the_cause() {
    while IFS='|' read -r words message; do
        eval "fails_with 2 compare $words"
        expect_text err "$message"
    done <<'END'
true|nothing to compare
--nonsense true true|unknown option '--nonsense'
true true --runs|--runs needs N
-r 0 true true|--runs takes a whole number
-r 1.5 true true|--runs takes a whole number
--threshold abc true true|--threshold takes a number
--confidence 100 true true|--confidence takes a number
--metric joy true true|unknown metric 'joy'
--fail-if same true true|--fail-if takes
-m 5 -M 2 true true|--min-runs is above
--env A true true|NAME=VALUE
--build make a b|--build needs --run
'' true|command of OLD is empty
true "'open"|cannot read the command
END
}

test_help_manual_and_completions_agree() {
    succeeds compare --help
    expect_text out '^  -w, --warmup N .*default: 1'
    succeeds --manual
    man --warnings -l out >manual 2>err
    [ ! -s err ]
    expect_text manual 'warmup N'
    succeeds --completions bash
    # shellcheck disable=SC1091
    source ./out
    COMP_WORDS=(whyslower compare --thr) COMP_CWORD=2
    _whyslower
    expect_equal "${COMPREPLY[*]}" --threshold
    COMP_WORDS=(whyslower compa) COMP_CWORD=1
    _whyslower
    expect_equal "${COMPREPLY[*]}" compare
}

run_tests "$@"
