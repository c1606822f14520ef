#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/projects.sh
. "$ROOT/tests/support/projects.sh"

# prints BUILD RUN OLD NEW [OPTION...]: the distinct lines that the sides print, joined.
prints() {
    rm -f "$SCRATCH/printed"
    succeeds compare -r 1 -w 0 --build "$1" --run "{ $2; } >>'$SCRATCH/printed'" "${@:3}"
    sort -u "$SCRATCH/printed" | paste -sd' '
}

counted() { echo "echo >>'$PWD.builds'; $1"; }
builds() { wc -l <"$PWD.builds"; }
snapshot() { find . -mindepth 1 ! -name out ! -name err -printf '%p %s %T@\n' | sort; }

test_revisions_and_uncommitted_work_leave_the_checkout_alone() {
    printing_project
    make -s
    echo '#include "new.h"' >value.h
    echo '#define VALUE 3' >new.h
    local before
    before=$(snapshot)
    expect_equal "$(prints 'test ! -e program.o && make' ./program one .)" "1 3"
    expect_equal "$(snapshot)" "$before"
    expect_equal "$(prints make 'pwd | wc -c' one . | wc -w)" 1
    expect_equal "$(stat -c %a "$XDG_CACHE_HOME/whyslower/builds")" 700
    succeeds compare --json -r 1 --build make --run ./program one two
    expect_equal "$(jq -r '.results[0].commit' out)" "$(git rev-parse one)"
}

test_the_cache_is_used_and_never_stale() {
    mkdir outside project
    local outside=$PWD/outside
    cd project && printing_project
    echo '#define OUTER 10' >"$outside/outer.h"
    echo 'int inner(void) { return 100; }' | cc -xc -c - -o "$outside/inner.o"
    ar rc "$outside/libinner.a" "$outside/inner.o"
    printf '#include <outer.h>\nint inner(void);\n#define VALUE OUTER + inner() + MORE\n' >value.h
    export MORE=1
    local build
    build=$(counted "make CFLAGS=\"-I$outside -DMORE=\$MORE\" LIBS='-L$outside -linner'")
    expect_equal "$(prints "$build" './program; touch litter' . .)" 111
    expect_equal "$(COLUMNS=70 prints "$build" './program; ls litter || true' . .)" 111
    expect_equal "$(builds)" 1

    echo '#define OUTER 20' >"$outside/outer.h"
    expect_equal "$(prints "$build" ./program . .)" 121
    echo 'int inner(void) { return 200; }' | cc -xc -c - -o "$outside/inner.o"
    ar rc "$outside/libinner.a" "$outside/inner.o"
    expect_equal "$(prints "$build" './program; echo >>value.h' . .)" 221
    expect_equal "$(prints "$build" 'wc -l <value.h' . .)" 3
    expect_equal "$(MORE=2 prints "$build" ./program . .)" 222
    expect_equal "$(prints "$build" ./program . . --env MORE=3)" 223
}

test_a_changed_compiler_or_script_builds_again() {
    mkdir tools project
    local tools=$PWD/tools
    cd project && printing_project
    echo '#define VALUE SET' >value.h
    for value in 7 8; do
        printf '#!/bin/sh\nexec %s -DSET=%s "$@"\n' "$(command -v gcc)" $value >"$tools/cc"
        chmod +x "$tools/cc"
        expect_equal "$(PATH=$tools:$PATH prints make ./program . .)" $value
        expect_equal "$(CC=$tools/cc prints make ./program . .)" $value
        echo "echo $value >made" >"$tools/script"
        expect_equal "$(prints "sh $tools/script" 'cat made' . .)" $value
    done
}

test_outside_files_count_however_they_are_named() {
    mkdir -p data/deep project
    export DATA=$PWD/data
    cd project && printing_project
    local copy n=0
    # shellcheck disable=SC2016
    for copy in 'cat "$DATA"/deep/*.txt' 'cp -R ${DATA} .; cat data/deep/*'; do
        copy=$(counted "{ $copy; } >made")
        rm -f "$DATA"/deep/* && echo 1 >"$DATA/deep/a.txt"
        expect_equal "$(prints "$copy" 'cat made' one one)" 1
        expect_equal "$(prints "$copy" 'cat made' one one)" 1
        echo 22 >"$DATA/deep/a.txt"
        expect_equal "$(prints "$copy" 'cat made' one one)" 22
        echo 3 >"$DATA/deep/b.txt"
        expect_equal "$(prints "$copy" 'cat made' one one)" "22 3"
        expect_equal "$(builds)" $((n += 3))
    done
}

test_outside_files_count_that_only_a_makefile_reads() {
    mkdir -p outside/a outside/b project
    local outside=$PWD/outside
    cd project && printf 'out\nerr\n' >.gitignore
    echo 'SET = 1' >"$outside/settings.mk"
    echo 2 | tee "$outside/a/file" "$outside/linked" >/dev/null && echo 3 >"$outside/b/file"
    ln -s a "$outside/current"
    cat >Makefile <<END
include $outside/settings.mk
-include $outside/a/later.mk
all:
	ln -s $outside away && cp away/linked . && rm away
	cat \$(realpath $outside/current)/file >>linked
	echo \$(SET) \$\$(cat linked) >made
END
    made() { prints "$(counted make)" 'cat made' . .; }
    expect_equal "$(made) $(made) $(builds)" "1 2 2 1 2 2 1"
    echo 'SET = 4' >"$outside/settings.mk"
    expect_equal "$(made)" "4 2 2"
    echo 'SET = 5' >"$outside/a/later.mk"
    expect_equal "$(made)" "5 2 2"
    echo 6 >"$outside/linked"
    expect_equal "$(made)" "5 6 2"
    ln -sfn b "$outside/current"
    expect_equal "$(made) $(made) $(builds)" "5 6 3 5 6 3 5"
}

test_a_build_with_unseen_inputs_is_not_reused() {
    mkdir project && cd project && printf 'out\nerr\n' >.gitignore
    cat >deeds.c <<'END'
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
int main(int argc, char **argv)
{
    struct sockaddr_un own = {AF_UNIX, "socket"};
    int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
    if (argc > 1)
        return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0;
    return bind(server, (void *)&own, sizeof own) || listen(server, 1) ||
           connect(client, (void *)&own, sizeof own);
}
END
    cc deeds.c -o deeds
    local deed n=0
    for deed in ./deeds './deeds trace'; do
        succeeds compare -r 1 --build "$deed && $(counted true)" --run true . .
        succeeds compare -r 1 --build "$deed && $(counted true)" --run true . .
        expect_equal "$(builds)" $((n += 2))
    done
}

test_a_plain_directory_keeps_its_empty_folders() {
    mkdir -p plain/obj/deep && echo 1 >plain/file
    expect_equal "$(prints 'cp file obj/deep/' 'cat obj/deep/file' plain plain)" 1
}

test_the_cache_is_bounded() {
    printing_project
    export WHYSLOWER_CACHE_GIB=0.004
    expect_equal "$(prints 'head -c 2000000 /dev/urandom >big' 'wc -c <big' one two)" 2000000
    [ "$(du -sk "$XDG_CACHE_HOME/whyslower" | cut -f1)" -le 4300 ] || fail "the cache is too large"
    WHYSLOWER_CACHE_GIB=lots fails_with 2 compare --build true --run true one two
}

test_submodules_and_subfolders() {
    mkdir library project
    (cd library && printing_project)
    cd project && git init -q . && mkdir sub && echo text >sub/file
    git -c protocol.file.allow=always submodule add -q ../library library
    commit newer
    git -C library checkout -q one && commit older
    echo '#define VALUE 5' >library/value.h
    cd sub
    expect_equal "$(prints 'make -C ../library' ../library/program newer older)" "1 2"
    expect_equal "$(prints 'make -C ../library' ../library/program newer .)" "2 5"
    expect_equal "$(git worktree list | wc -l)" 1

    git clone -q .. ../../fresh && cd ../../fresh
    fails_with 1 compare --build 'make -C library' --run true newer older
    expect_text err 'submodule library is empty'
}

test_sparse_checkouts_worktrees_and_ignored_folders() {
    printing_project
    mkdir far && echo 5 >far/file && commit three
    git worktree add -q "$PWD.linked" three && cd "$PWD.linked"
    git sparse-checkout set near
    expect_equal "$(prints make 'cat far/file' three three)" 5
    mkdir new program && echo 6 | tee new/file new/stale.o program/file >/dev/null
    expect_equal "$(prints 'test ! -e stale.o' 'cat file' new program)" 6
}

test_a_copy_does_not_lead_back_to_the_original() {
    mkdir "plain földer" && cd "plain földer" && printing_project
    rm -rf .git .gitignore
    make -s
    echo '#define VALUE 4' >value.h
    mkdir build inner && echo "$PWD" >build/CMakeCache.txt && echo kept >inner/file
    ln -s "$PWD/inner" absolute && ln -s "../plain földer/inner" roundabout && ln -s .. above
    cd ..
    local build='make && echo lost >absolute/file && echo lost >roundabout/file'
    expect_equal "$(prints "$build && test ! -e build -a ! -e above && ! git rev-parse" \
        './program; cat inner/file' plain* plain*)" "4 lost"
    expect_equal "$(cat plain*/inner/file)" kept
}

test_commands_that_reach_past_the_copy_are_refused() {
    printing_project
    make -s
    fails_with 2 compare --build make --run "$PWD/program" one two
    expect_text err 'outside the copy'
    fails_with 2 compare --build "cc program.c -o '$PWD.shared'" --run "$PWD.shared" one two
    expect_text err 'outside the copy'
    fails_with 2 compare --build "make -BC '$PWD'" --run true one two
    expect_text err 'not in its copy'
}

test_a_failing_build_shows_the_side_and_its_log() {
    printing_project
    echo '#error not today' >value.h && commit broken
    fails_with 1 compare --build make --run ./program one broken
    expect_text err 'build of NEW \(broken\) failed'
    expect_text err 'not today'
    expect_text "$(sed -n 's/.*whole log is in //p' err)" 'not today'

    fails_with 1 compare --build "$(counted make)" --run ./program one three
    expect_text err "unknown revision 'three'"
    [ ! -e "$PWD.builds" ] || fail "it built before it looked at both sides"
    mkdir two
    fails_with 2 compare --build make --run ./program one two
    expect_text err 'both a directory and a revision'
}

test_a_killed_build_is_not_reused_and_instances_do_not_collide() {
    printing_project
    local build="make && if rm '$PWD.pid'; then rm program; kill -9 \$VICTIM; sleep 5; fi"
    touch "$PWD.pid"
    # shellcheck disable=SC2016 # for the inner shell; variables named CI_* are no part of the key
    expect_status 137 bash -c 'CI_VICTIM=$$ exec "$@"' - "$WHYSLOWER" compare \
        --build "${build/VICTIM/CI_VICTIM}" --run ./program one two
    "$WHYSLOWER" compare -r 5 --build "${build/VICTIM/CI_VICTIM}" --run ./program one two \
        >/dev/null &
    expect_equal "$(prints "${build/VICTIM/CI_VICTIM}" ./program one two)" "1 2"
    wait $!
}

test_what_a_kill_leaves_is_removed() {
    printing_project
    export XDG_CACHE_HOME=$PWD.cache
    # shellcheck disable=SC2016 # for the inner shells
    expect_status 137 bash -c 'VICTIM=$$ exec "$@"' - "$WHYSLOWER" compare --run true one two \
        --build 'touch half-made; kill -9 $VICTIM; sleep 60'
    flock "$XDG_CACHE_HOME"/whyslower/builds/*/build.log true
    succeeds compare -r 1 --build true --run true one one
    expect_equal "$(find "$XDG_CACHE_HOME" -name half-made)" ''
}

test_training_makes_a_profile_guided_build() {
    printing_project
    echo '__attribute__((noinline)) int never(int x) { return puts("") + x; }' >>program.c
    local build='make CFLAGS="-O2 -flto -ffat-lto-objects -Wall -Werror"' cold='objdump -h program.o | grep -c text.unlikely || true'
    # The original may change between the passes.
    build+=" && echo >>'$PWD/edited'"
    expect_equal "$(prints "$build" "$cold" . -L train ',./program' --train '{train}')" "0 1"
    fails_with 1 compare --build make --train true --run ./program . .
    expect_text err 'left no profile'
    fails_with 1 compare --build make --train 'echo no input; false' --run ./program . .
    expect_text err 'training of OLD .* failed'
}

test_an_ordinary_user_without_a_home() {
    mkdir project tmp && chmod 777 tmp
    echo 'int main(void) { return 0; }' >project/main.c
    TMPDIR=$PWD/tmp expect_status 0 as_user compare -r 2 --layouts 2 --build 'cc main.c' \
        --run ./a.out project project
    expect_text out 'across 2 layouts'
}

run_tests "$@"
