#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/pgo_causes.sh
. "$ROOT/tests/support/pgo_causes.sh"
GCC=gcc

test_bad_files_are_refused_by_name() {
    train_in sender -O2 -Iolder
    compile_in receiver -O2 -Iolder
    mkdir bad empty
    head -c -9 sender/words.gcda >bad/words.gcda
    fails_with 1 pgo check --profile bad --notes receiver
    expect_text err 'bad/words.gcda is damaged: it is cut short'
    cp sender/words.gcno bad/words.gcda
    fails_with 1 pgo check --profile bad --notes receiver
    expect_text err 'it holds notes'
    echo 'version https://git-lfs' >bad/words.gcda
    fails_with 1 pgo check --profile bad --notes receiver
    expect_text err "not a file of GCC's counts"
    fails_with 1 pgo check --profile empty --notes receiver
    expect_text err 'holds no .gcda files'
    fails_with 1 pgo check --profile sender --notes empty
    expect_text err -ftest-coverage
    echo '{"format": 2}' >sender/whyslower-pgo.json
    fails_with 1 pgo check --profile sender --notes receiver
    expect_text err 'not a manifest of format 1'
    fails_with 2 pgo check --profile sender
}

test_nothing_is_overwritten() {
    train_in sender -O2 -Iolder
    compile_in receiver -O2 -Inewer
    fails_with 1 pgo repair --profile sender --notes receiver -o sender
    expect_text err 'never overwritten'
    cd sender
    local before
    before=$(cksum words.gc*)
    succeeds pgo check --profile . --build 'gcc -O2 -Inewer -fprofile-use -c words.c' --json
    expect_findings other-edges:count_words
    expect_equal "$(cksum words.gc*)" "$before"
}

test_a_profile_inside_the_build_folder() {
    train_in sender -O2 -Iolder
    cp -R sender sent
    mkdir empty && mv sent empty
    fails_with 1 pgo check --profile empty/sent --notes empty
    expect_text err 'holds no .gcno files'
    compile_in receiver -O2 -Inewer
    mv sender receiver && cd receiver
    succeeds pgo repair --profile sender --notes .
    succeeds pgo check --profile sender --notes . --json
    expect_findings other-edges:count_words
}

test_notes_of_another_build_are_not_trusted() {
    train_in sender -O2 -Iolder
    compile_in later -O2 -Inewer
    cp later/words.gcno sender
    compile_in receiver -O2 -Inewer
    check
    expect_findings inconsistent:count_words
    expect_json '.notes[0] | test("from another build")'
}

test_record_counts_threads_exactly_and_expands_native() {
    mkdir 'src é' && cd 'src é'
    cat >'a b.c' <<'EOF'
#include <pthread.h>
static volatile long sink;
void *work(void *unused) { for (int i = 0; i < 300000; i++) sink++; return unused; }
int main(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
}
EOF
    echo 'int unused(int x) { return x ? 1 : 2; }' >unused.c
    local build='cc -O1 -march=native -c "a b.c" unused.c && cc "a b.o" -lpthread -o a'
    succeeds pgo record --build "$build" --train './a'
    gcov-dump -l 'profile/a b.gcda' >dump
    expect_text dump ' 1200000 '
    expect_json '.objects["a b"].flags | any(test("^-march=")) and all(. != "-march=native")' \
        profile/whyslower-pgo.json
    expect_json "any(.files[]; .path == \"a b.c\" and .sha256 == \"$(sha256sum <'a b.c' | cut -c-64)\")
                 and any(.files[]; .path | endswith(\"/pthread.h\"))" profile/whyslower-pgo.json
    succeeds pgo check --profile profile --build "$build" --json
    expect_json '.findings == [] and .differences == [] and (.notes[0] | test("never loaded 1"))'
    succeeds pgo repair --profile profile --notes profile
    succeeds pgo check --profile repaired --notes profile --json
    expect_findings
}

test_failed_builds_and_trainings_leave_nothing() {
    cp -R "$ROOT/examples/pgo/." .
    fails_with 1 pgo record --build 'gcc -Iolder -c words.c && exit 7' --train true
    expect_text err 'failed with status 7'
    fails_with 1 pgo record --build true --train true
    expect_text err 'compiled nothing'
    fails_with 1 pgo record --build 'gcc -Iolder words.c -o words' --train true
    expect_text err 'wrote no counts'
    expect_equal "$(echo *)" "err newer older out words.c"
}

# A folder with compiled files and a profile of the user's, and a build that destroys them all.
fill_folder() {
    mkdir -p mine/bin && cd mine
    cp -R "$ROOT/examples/pgo/." .
    gcc -Iolder -O1 --coverage -c words.c && gcc --coverage words.o -o covered && ./covered words.c >out
    gcc -O3 -Iolder words.c -o bin/words && cp bin/words installed && ar rc words.a words.o
    BUILD='rm -rf bin ./*.gcda && mkdir bin && gcc -O2 -Iolder -c words.c && ar rc words.a words.o &&
        gcc words.o -o bin/words && cp bin/words installed && cp bin/words fresh'
    BEFORE=$(folder_state)
}

folder_state() { find . -type f ! -name out ! -name err -printf '%p %m %T@ ' -exec cksum {} \; | sort; }

expect_folder_as_before() {
    expect_equal "$(folder_state)" "$BEFORE"
    expect_equal "$(find "$XDG_CACHE_HOME" -name '*.kept*')" ''
}

test_the_folder_is_left_as_it_was() {
    fill_folder
    succeeds pgo record --build "$BUILD" --train 'bin/words words.c' -o ../profile
    expect_folder_as_before
    succeeds pgo check --profile . --build "$BUILD"
    expect_folder_as_before
    fails_with 1 pgo check --profile ../profile --build "$BUILD && false"
    expect_folder_as_before
}

# Starts a recording, and waits until it trains. Its process is then $!.
start_recording() {
    mkfifo ../training
    "$WHYSLOWER" pgo record --build "$BUILD" --train 'echo >../training; sleep 60' >out 2>err &
    cat ../training >/dev/null
}

wait_for_guard() {
    local log
    for log in "$XDG_CACHE_HOME"/whyslower/builds/pgo/*.log; do flock "$log" true; done
}

test_a_kill_loses_nothing() {
    fill_folder
    start_recording
    fails_with 1 pgo record --build true --train true
    expect_text err 'another whyslower is building'
    kill -KILL $!
    wait_for_guard
    expect_folder_as_before
}

test_the_next_run_mends_a_crash_and_spares_newer_work() {
    fill_folder
    start_recording
    kill -KILL "$(pgrep -P $! -x whyslower)" $!
    wait_for_guard
    [ -e fresh ]
    local kept=("$XDG_CACHE_HOME"/whyslower/builds/pgo/*.kept)
    cp -a "${kept[0]}" ../kept
    fails_with 1 pgo record --build true --train true
    expect_folder_as_before

    mv ../kept "${kept[0]}" && touch -d '1 hour ago' "${kept[0]}"
    echo newer >words.gcno && cp covered fresh
    BEFORE=$(folder_state)
    fails_with 1 pgo record --build true --train true
    expect_folder_as_before
}

test_an_ordinary_user_without_a_home() {
    cp -R "$ROOT/examples/pgo/." .
    expect_status 0 as_user pgo record --build 'gcc -O2 -Iolder words.c -o words' --train './words words.c'
    expect_status 0 as_user pgo repair --profile profile --build 'gcc -O2 -Inewer words.c -o words'
    expect_text out 'Repaired 1 function'
}

test_renamed_call_targets_are_repaired() {
    mkdir sender
    cat >sender/words.c <<'EOF'
static int twice(int x) { return 2 * x; }
static int thrice(int x) { return 3 * x; }
int (*table[])(int) = {twice, thrice};
int main(int argc, char **argv)
{
    int sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += table[i == argc](i);
    return sum == 0 && argv;
}
EOF
    cp -R sender receiver
    train_in sender -O2
    local OBJECT=other.o
    compile_in receiver -O2
    expect_repair -O2
}

run_tests "$@"
