#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

# Programs are judged by the page faults that they cause, which no other load changes.
gcc -static "$ROOT/tests/data/touch_pages.c" -o "$SCRATCH/touch"

# The build joins the numbers in the *.pages files, and fails if there is a file named `broken`.
# shellcheck disable=SC2016
build='[ ! -e broken ] && echo exec '$SCRATCH'/touch $(cat ./*.pages) >bench'
search=(--build "$build" --run 'sh bench' --metric faults --threshold 10 --no-explain --probes 4)

new_repository() {
    git init -q -b main repository
    cd repository
    printf 'out\nerr\n' >.gitignore
    echo 100 >main.pages
    commit good
}

# commit TAG...: one commit for each.
commit() {
    local tag
    for tag; do
        git add -A
        git commit -q --allow-empty -m "Subject of $tag"
        git tag "$tag"
    done
}

expect_culprits() { expect_equal "$(jq -r '.culprits[].commit' out)" "$(git rev-parse "$@")"; }

test_finds_the_commit_past_broken_ones_and_leaves_the_checkout() {
    new_repository
    commit a b
    touch broken && commit c d
    rm broken && commit e
    echo 300 >main.pages && commit slow f bad
    echo 7 >main.pages && echo new >untracked
    before=$(git status --porcelain && git worktree list && cksum .git/index .git/HEAD)
    succeeds bisect "${search[@]}" good bad --export-json ../result.json --export-html ../page
    expect_equal "$(cksum .git/index .git/HEAD)" "$(tail -n 2 <<<"$before")"
    expect_equal "$(git status --porcelain && git worktree list)" "$(head -n -2 <<<"$before")"
    expect_text out "Commit .?$(git rev-parse --short=10 slow).? made it"
    expect_text out 'Subject of slow'
    expect_text ../page 'Posterior probability'
    cp ../result.json out
    expect_culprits slow
    expect_json '.culprits[0] | .probability > 0.95 and .ratio > 1.5'
    expect_json '.comparisons[0].verdict == "slower" and (.skipped | length) > 0'
}

test_slow_fast_slow() {
    new_repository
    commit a
    echo 300 >main.pages && commit up b
    echo 100 >main.pages && commit down c
    echo 300 >main.pages && commit again d bad
    succeeds bisect "${search[@]}" good bad --export-json ../result.json
    expect_text out "slower mainly because of .?$(git rev-parse --short=10 again)"
    cp ../result.json out
    expect_culprits up down again
    expect_json '[.culprits[].ratio > 1] == [true, false, true]'

    succeeds bisect "${search[@]}" good c
    expect_text out 'ends do not differ'
    succeeds bisect "${search[@]}" good c --all --json
    expect_culprits up down
}

test_broken_commits_that_hide_the_culprit() {
    new_repository
    commit a
    touch broken && commit b
    echo 300 >main.pages && commit c
    rm broken && commit mended bad
    succeeds bisect "${search[@]}" good bad --json
    expect_json '.culprits == [] and .ranges[0].kind == "broken"'
    expect_equal "$(jq -r '.ranges[0].commits[]' out)" "$(git rev-parse b c mended)"

    fails_with 1 bisect "${search[@]}" good c
    expect_text err 'GOOD and BAD must both work'
}

test_follows_a_merge() {
    new_repository
    commit a
    git checkout -q -b topic && commit t1
    echo 200 >topic.pages && commit slow t2
    git checkout -q main && commit b
    git merge -q --no-ff topic -m Merge && git tag merge && commit bad
    succeeds bisect "${search[@]}" good bad --json
    expect_culprits slow
    expect_json ".culprits[0].merge == \"$(git rev-parse merge)\""

    succeeds bisect "${search[@]}" good bad --json --first-parent
    expect_culprits merge
    succeeds bisect "${search[@]}" t1 bad --json
    expect_culprits slow
}

test_ranges_and_the_working_tree() {
    new_repository
    git checkout -q -b other && touch file && commit elsewhere && git checkout -q main
    echo 300 >main.pages && commit slow
    local range
    for range in good..slow good.. elsewhere...main; do
        succeeds bisect "${search[@]}" $range --json
        expect_culprits slow
    done
    fails_with 1 bisect "${search[@]}" HEAD .
    expect_text err 'the same commit'
    fails_with 2 bisect "${search[@]}" . HEAD
    fails_with 2 bisect "${search[@]}" good

    echo 600 >new.pages
    succeeds bisect "${search[@]}" good . --export-json ../result.json
    expect_text out 'The uncommitted changes made it'
    expect_json "[.culprits[].commit] == [\"$(git rev-parse slow)\", \".\"]" ../result.json
}

test_resumes_after_a_signal() {
    new_repository
    commit a b c
    echo 300 >main.pages && commit slow d e f bad
    # The hook that follows a run sends the signal on the 12th, to the process whose id is in `pid`.
    local count=$PWD/../count pid=$PWD/../pid signal=$PWD/../signal status
    search+=(--conclude "echo >>$count; [ \$(wc -l <$count) != 12 ] ||
                         kill -\$(cat $signal) \$(cat $pid)")
    for status in INT:130 KILL:137; do
        : >"$count"
        echo "${status%:*}" >"$signal"
        # shellcheck disable=SC2016
        expect_status "${status#*:}" sh -c 'echo $$ >"$0"; exec "$@"' "$pid" \
            env --default-signal=INT "$WHYSLOWER" bisect "${search[@]}" good bad
        [ "$status" != INT:130 ] || expect_text out 'the same command resumes'
        succeeds bisect "${search[@]}" good bad --json
        expect_culprits slow
        # Two warm-ups and four pairs were over. The signal races with the end of the fifth.
        expect_json '.effort.resumed_pairs | . == 4 or . == 5'
    done
    expect_equal "$(find "$XDG_CACHE_HOME" -name '*.jsonl')" ''
}

test_a_changed_environment_or_working_tree_is_not_resumed() {
    new_repository
    echo 300 >main.pages && commit bad
    search+=(--prepare "echo >>$PWD/../count; [ \$(wc -l <$PWD/../count) != 7 ]")
    fails_with 1 bisect "${search[@]}" good bad
    CFLAGS=-O3 succeeds bisect "${search[@]}" good bad --json
    expect_culprits bad
    expect_json '.effort.resumed_pairs == 0 and any(.notes[]; test("not resumed"))'

    rm ../count && echo 100 >main.pages
    fails_with 1 bisect "${search[@]}" bad .
    echo 900 >main.pages
    succeeds bisect "${search[@]}" bad . --json
    expect_json '.effort.resumed_pairs == 0 and .culprits[0].ratio > 1'
}

test_versions() {
    succeeds bisect --versions 100,101,102,300,301 --run "$SCRATCH/touch {version}" \
        --metric faults --threshold 10 --no-explain --json
    expect_json '[.culprits[].commit] == ["300"]'
    fails_with 2 bisect --versions 1,2 --run true
    expect_text err '\{version\} is unused'
    fails_with 2 bisect --versions 1,2,1 --run 'echo {version}'
    expect_text err "'1' twice"
    fails_with 2 bisect --versions 1,2 --run 'echo {version}' 1 3
    expect_text err "'3' is not one of"
}

test_bad_input() {
    new_repository
    commit a b bad
    git checkout -q -b other good && touch file && commit elsewhere && git checkout -q main
    fails_with 1 bisect "${search[@]}" good nowhere
    expect_text err "unknown revision 'nowhere'"
    fails_with 1 bisect "${search[@]}" bad good
    expect_text err 'not an ancestor .* comes after'
    fails_with 1 bisect "${search[@]}" elsewhere bad
    expect_text err "not an ancestor .* forked at $(git rev-parse --short=12 good)"
    fails_with 1 bisect "${search[@]}" bad main
    expect_text err 'the same commit'
    fails_with 2 bisect good bad
    expect_text err 'needs --run'

    git clone -q --depth 1 "file://$PWD" ../shallow
    cd ../shallow
    fails_with 1 bisect "${search[@]}" HEAD~3 HEAD
    expect_text err 'shallow clone'
    git fetch -q --depth 1 origin tag good
    fails_with 1 bisect "${search[@]}" good HEAD
    expect_text err 'shallow clone lacks'
}

run_tests "$@"
