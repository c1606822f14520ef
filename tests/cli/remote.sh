#!/bin/bash
# shellcheck disable=SC2016 # the far shell expands these
# --via and --jobs through local stand-ins; tests/full/remote.sh has a real sshd and Slurm.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

# As `ssh host` does, it greets, and joins its arguments for a shell.
make_far_end() {
    mkdir far
    printf '#!/bin/sh\nprintf "Last login: never"\nexport TMPDIR=%s/far PLACE=$1\nshift\ncd /\nexec sh -c "$*"\n' "$PWD" >hop
    chmod +x hop
}

expect_far_end_clean() { expect_equal "$(ls -A far)" ""; }

test_a_shared_folder_is_used_in_place() {
    make_far_end
    succeeds compare --via './hop there' -r 6 --json -s 'echo $PLACE >set-up' -c 'echo >cleaned' \
        true 'sleep 0.02'
    expect_json '.comparisons[0].samples > 0 and .results[1].min >= 0.02 and .machine.remote'
    reject_text out 'hop'
    expect_equal "$(cat set-up)" there
    [ -e cleaned ]
    expect_far_end_clean
}

test_named_files_and_their_libraries_are_sent() {
    make_far_end
    mkdir lib 'data é'
    echo 'int answer(void) { return 42; }' | gcc -shared -fPIC -x c - -o lib/libanswer.so
    echo 'int answer(void); int main(void) { return answer() != 42; }' |
        gcc -x c - -o program -Llib -lanswer "-Wl,-rpath,$PWD/lib"
    echo one >'data é/extra' && echo two >named && echo three >input && echo secret >private
    head -c 3000000 /dev/urandom >large
    succeeds compare --via './hop there' --send 'data é' -r 2 --input input --show-output \
        -s "rm -rf '$PWD/lib'" \
        './program && cat "data é"/* - named && cksum <large && ls && pwd' true
    expect_text err "^$PWD/far/whyslower-.*/files$PWD\$"
    expect_text err '^one$' && expect_text err '^two$' && expect_text err '^three$'
    expect_text err "^$(cksum <large)"
    reject_text err private
    expect_far_end_clean
}

# The link leads to another file at the far end, whose current folder differs.
test_another_version_with_the_same_time_is_replaced() {
    mkdir other && echo ours >data && echo theirs >other/data && touch -d @1 data other/data
    ln -s /proc/self/cwd/data link
    succeeds compare --via 'env -C other' -r 2 --show-output "cat $PWD/link; readlink $PWD/link || true" true
    expect_text err '^ours$'
    reject_text err /proc/self
}

test_built_sides_are_sent() {
    make_far_end
    mkdir old new
    echo 'echo old >result; ln -s "$PWD/result" link' >old/make.sh
    echo 'echo new >result; ln -s "$PWD/result" link' >new/make.sh
    succeeds compare --via './hop there' -r 2 --show-output --build 'sh make.sh' \
        --run 'cat link; readlink link' old new
    expect_text err '^old$' && expect_text err '^new$'
    expect_text err "^$PWD/far/whyslower-.*/result"
    expect_far_end_clean
}

test_each_machine_gets_a_verdict() {
    make_far_end
    local heavy='if [ $PLACE = slow ]; then dd if=/dev/zero of=/dev/null bs=20M count=1; fi'
    fails_with 3 compare --via './hop slow' --via './hop fast' -r 14 --metric memory --threshold 100 \
        --fail-if slower --export-json saved true "$heavy"
    expect_json '[.comparisons[] | select(.metric == "memory") | [.machine, .verdict]]
                 == [[0, "slower"], [1, "same"]] and (.machines | length) == 2' saved
    expect_text out 'is slower on machine 1 .* only; the same on machine 2'
}

test_one_lost_machine_does_not_stop_the_others() {
    fails_with 1 compare --via false --via env -r 3 --json true true
    expect_text err 'machine 1: --via `false`: it ended before a shell answered'
    expect_json '.comparisons[0].machine == 1 and [.machines[].finished] == [false, true]'
}

test_a_dropped_connection_keeps_what_was_measured() {
    make_far_end
    fails_with 1 compare --via './hop there' -r 50 --json \
        -p 'echo >>runs; [ $(wc -l <runs) -lt 20 ] || kill -KILL $PPID' true true
    expect_text err 'the connection of --via was lost'
    expect_json '.results[0].times | length >= 6'
    expect_far_end_clean
}

test_an_interrupt_reports_and_cleans_up() {
    make_far_end
    mkfifo reached
    "$WHYSLOWER" compare --via './hop there' -r 50 --json -c 'echo >cleaned' \
        -p 'echo >>runs; [ $(wc -l <runs) -lt 20 ] || { echo >reached; sleep 60; }' true true >out 2>err &
    cat reached >/dev/null
    kill -TERM $!
    local status=0
    wait $! || status=$?
    expect_equal $status 130
    expect_json '.results[0].times | length >= 6'
    [ -e cleaned ]
    expect_far_end_clean
}

test_jobs_spread_a_suite() {
    make_far_end
    printf '[%s]\nrun = echo $PLACE >>%s.places; sleep {side}\n' a a b b >suite.ini
    succeeds suite suite.ini --via './hop one' --via './hop two' --jobs 2 -r 3 --json 0 0.001
    expect_equal "$(sort -u a.places) $(sort -u b.places)" "one two"
    expect_far_end_clean
    fails_with 1 suite suite.ini --via './hop one' --jobs 2 -r 30 --json \
        -p 'echo >>runs; [ $(wc -l <runs) -lt 50 ] || kill -KILL $PPID' 0 0
    expect_text err 'the connection of --via was lost'
    expect_json '.results[0].times | length > 0'
    expect_far_end_clean
}

test_mistakes_are_named() {
    fails_with 1 compare --via no-such-transport true true
    expect_text err 'no-such-transport.*No such file'
    fails_with 1 compare --via 'yes' true true
    expect_text err 'no shell answers'
    fails_with 1 compare --via env --send "$ROOT/LICENSE" 'cat unsent' true
    expect_text err '--send PATH adds others'
    fails_with 1 compare --via env --send absent true true
    fails_with 2 compare --via '' true true
    fails_with 2 compare --jobs 2 true true
    expect_text err '--jobs needs --via'
    fails_with 2 compare --via env --jobs 2 true true
    expect_text err 'only suite, bisect and factors'
    fails_with 2 factors --via env --via env -L a 1,2 'echo {a}' 'echo {a}'
    expect_text err 'add --jobs 2'
}

test_setups_that_undo_each_other_run_again_there() {
    mkdir data
    echo 'grep -q "$1" version' >check
    succeeds compare --via env -r 4 -L v 1,2 -s 'echo {v} >version' 'grep -q {v} version'
    succeeds compare --via env --send data -r 4 -L v 1,2 -s 'echo {v} >version' 'sh check {v}'
}

run_tests "$@"
