#!/bin/bash
# shellcheck disable=SC2016 # the far shell expands these
# --via and --jobs through a real sshd and a real Slurm.
here=$(dirname "$0")
if [ -z "${SERVER_PACKAGES:-}" ]; then
    "$here/../../scripts/need" openssh-client iproute2 || exit
    SERVER_PACKAGES=$("$here/../../scripts/need-unpacked" openssh-server libwrap0 libnss-wrapper \
        slurmctld slurmd slurm-client slurm-wlm-basic-plugins libhwloc15) || exit
    export SERVER_PACKAGES
    [ "$(id -u)" = 0 ] && user=() || user=(--map-current-user --keep-caps)
    exec unshare "${user[@]}" --net --uts bash "$0" "$@"
fi
# Slurm resolves names with AI_ADDRCONFIG, which wants an address besides 127.0.0.1.
ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost || exit
# shellcheck source=../support/harness.sh
. "$here/../support/harness.sh"
# shellcheck source=../support/servers.sh
. "$here/../support/servers.sh"
trap 'stop_servers; chmod -R u+w "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
start_sshd "$SERVER_PACKAGES"
start_slurm "$SERVER_PACKAGES"

SSH="ssh -F $SSH_CONFIG far"
export TMPDIR=$SERVERS/tmp
mkdir "$TMPDIR"

far_ends_are_clean() { [ -z "$(find "$SERVERS/ssh/tmp" "$TMPDIR" -mindepth 1)" ] && [ -z "$(squeue -h)" ]; }
expect_far_ends_clean() { wait_for "An empty far end" far_ends_are_clean; }

# A repository whose program sleeps ten times as long from the commit `slow` on. It loads a library
# by an absolute path, as CMake's programs do, and reads a file that no command names.
make_repository() {
    chmod 700 .
    git init -q .
    echo 'int usleep(int); void nap(int us) { usleep(us); }' >nap.c
    cat >main.c <<'EOF'
#include <stdio.h>
void nap(int us);
int main(void)
{
    int us;
    return fscanf(fopen("delay", "r"), "%d", &us) == 1 ? nap(us), 0 : 1;
}
EOF
    echo 'cc -shared -fPIC nap.c -o libnap.so && cc main.c -L. -lnap -Wl,-rpath,$PWD -o program' >make.sh
    printf 'out\nerr\n' >.gitignore
    for commit in first second slow fourth last; do
        case $commit in first) echo 5000 >delay ;; slow) echo 50000 >delay ;; esac
        echo $commit >name
        git add . && git commit -qm $commit && git tag $commit
    done
}

test_ssh_sends_programs_that_the_far_end_lacks() {
    make_repository
    sh make.sh
    succeeds compare --via "$SSH" --send delay -r 20 --json -s 'test -n "$SSH_CONNECTION"' \
        "$PWD/program" 'sleep 0.001'
    expect_json '.comparisons[0].verdict == "faster" and .results[0].min >= 0.05'
    reject_text out 'ssh_config|127\.0\.0\.1'
    expect_far_ends_clean
}

test_built_sides_through_ssh_and_slurm() {
    make_repository
    succeeds compare --via "$SSH" --via 'srun -C zen4' -r 20 --export-json saved \
        --build 'sh make.sh' --run ./program first last
    expect_json '[.comparisons[] | select(.metric == "wall") | [.machine, .verdict]]
                 == [[0, "slower"], [1, "slower"]]' saved
    expect_text out 'slower on every machine'
    expect_far_ends_clean
}

test_slurm_carries_large_files_and_output() {
    head -c 20000000 /dev/urandom >large
    succeeds compare --via srun --send large -r 1 --show-output 'cksum <large' 'echo job $SLURM_JOB_ID'
    expect_text err "^$(cksum <large)"
    expect_text err '^job [0-9]+$'
    expect_far_ends_clean
}

test_a_suite_is_spread_over_allocations() {
    for name in a b c d e f; do
        printf '[%s]\nrun = echo $SLURM_JOB_ID >>%s.jobs; sleep {side}\n' $name $name
    done >suite.ini
    succeeds suite suite.ini --via srun --jobs 3 -r 20 --json 0.005 0.05
    expect_json '[.comparisons[] | select(.verdict == "slower" and (.aside | not))] | length == 6'
    expect_equal "$(sort -u ./*.jobs | wc -l)" 3
    for name in a b c d e f; do
        expect_equal "$(sort -u $name.jobs | wc -l)" 1
    done
    expect_far_ends_clean
}

test_a_search_is_spread_over_hosts() {
    make_repository
    succeeds bisect --via "$SSH" --via srun --jobs 2 --json --build 'sh make.sh' --run ./program first last
    expect_json "[.culprits[].commit] == [\"$(git rev-parse slow)\"] and (.machines | length) == 2"
    expect_far_ends_clean
}

test_more_jobs_than_the_cluster_has_room_for() {
    printf '[a]\nrun = echo {side}\n' >suite.ini
    succeeds suite suite.ini --via 'srun -c 4' --jobs 3 -r 2 --json old new
    expect_json '(.machines | length) == 1 and any(.notes[]; test("Only 1 of the 3"))'
    expect_far_ends_clean
}

test_a_cancelled_allocation_keeps_what_was_measured() {
    fails_with 1 compare --via srun -r 50 --json \
        -p 'echo >>runs; [ $(wc -l <runs) -lt 20 ] || { scancel $SLURM_JOB_ID; sleep 60; }' true true
    expect_text err 'connection of --via was lost'
    expect_json '.results[0].times | length >= 6'
    expect_far_ends_clean
}

test_a_kill_leaves_nothing_at_the_far_end() {
    for via in "$SSH" srun; do
        "$WHYSLOWER" compare --via "$via" --show-output 'echo running; sleep 600' 'echo running; sleep 600' >out 2>err &
        wait_for "The run" grep running err
        kill -KILL $!
        wait $! || true
        expect_far_ends_clean
    done 2>/dev/null
}

test_ctrl_c_at_the_terminal_still_cleans_up() {
    set -m
    for via in "$SSH" srun; do
        "$WHYSLOWER" compare --via "$via" --show-output -c 'echo cleaned' \
            'echo running; sleep 600' 'echo running; sleep 600' >out 2>err &
        wait_for "The run" grep running err
        kill -INT -- -$!
        local status=0
        wait $! || status=$?
        expect_equal $status 130
        expect_text err '^cleaned'
        expect_far_ends_clean
    done
}

test_unsuitable_transports_are_named() {
    fails_with 1 compare --via "ssh -tt -F $SSH_CONFIG far" true true
    expect_text err 'in a terminal'
    fails_with 1 compare --via "ssh -n -F $SSH_CONFIG far" true true
    expect_text err 'pass standard input on'
    fails_with 1 compare --via 'srun -n 2' true true
    expect_text err 'several shells answer'
    fails_with 1 compare --via 'srun --label' true true
    expect_text err 'changes the output'
    fails_with 1 compare --via 'srun -C absent' true true
    expect_text err 'Invalid feature'
    expect_far_ends_clean
}

run_tests "$@"
