#!/bin/bash
# Fresh placement really happens, and programs cannot tell.
source "$(dirname "$0")/../support/harness.sh"

# The program logs the page frames of its own and its library's data (0 unless root), where its
# stack lies, and what it is called.
build_sides() {
    cat >library.c <<'END'
const char library_data[1 << 20] = {1};
const char *library_middle(void) { return library_data + sizeof library_data / 2; }
END
    cat >main.c <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
const char *library_middle(void);
static const char data[1 << 20] = {1};
static unsigned long frame(const volatile char *address)
{
    unsigned long entry = *address;
    pread(open("/proc/self/pagemap", O_RDONLY), &entry, 8, (unsigned long)address / getpagesize() * 8);
    return entry << 9 >> 9;
}
int main(int argc, char **argv)
{
    for (volatile int i = 0; i < 3000000; i++)
        continue;
    usleep(15000);
    fprintf(fopen(argv[1], "a"), "%lu %lu %zu %s\n", frame(data + sizeof data / 2),
            frame(library_middle()), strlen(getenv("WHYSLOWER_OFFSET")), realpath("/proc/self/exe", 0));
}
END
    mkdir -p "$1/old" "$1/new"
    cc -shared -fPIC library.c -o "$1/old/libown.so"
    # shellcheck disable=SC2016
    cc main.c -L"$1/old" -lown -Wl,-rpath,'$ORIGIN' -o "$1/old/program"
    cp "$1"/old/* "$1/new"
}

distinct() { cut -d ' ' -f "$1" "$2" | sort -u | wc -l; }

on_disk() {
    DISK=$(mktemp -d -p /var/tmp)
    trap 'chmod -R u+w "$DISK"; rm -rf "$DISK"' EXIT
    chmod 755 "$DISK"
}

test_executable_and_own_library_move() {
    on_disk
    build_sides "$DISK"
    succeeds compare -r 12 "$DISK/old/program old.log" "$DISK/new/program new.log"
    reject_text out 'fresh placement'
    expect_equal "$(cut -d ' ' -f 4 new.log | uniq)" "$DISK/new/program"
    [ "$(distinct 3 new.log)" -ge 10 ]
    expect_equal "$(cut -d ' ' -f 3 old.log)" "$(cut -d ' ' -f 3 new.log)"
    if [ "$(distinct 1 new.log)" -gt 1 ] || [ "$(cut -d ' ' -f 1 new.log | head -n 1)" != 0 ]; then
        [ "$(distinct 1 new.log)" -ge 8 ]
        [ "$(distinct 2 new.log)" -ge 8 ]
    fi
}

test_ordinary_user_in_a_read_only_folder() {
    on_disk
    build_sides "$DISK"
    chmod -R a-w "$DISK"
    expect_status 0 as_user compare -r 6 "$DISK/old/program old.log" "$DISK/new/program new.log"
    reject_text out 'fresh placement'
}

test_files_on_tmpfs_widen_the_interval() {
    MEMORY=$(mktemp -d -p /dev/shm)
    trap 'rm -rf "$MEMORY"' EXIT
    build_sides .
    cp -r old new "$MEMORY"
    succeeds compare --json -r 8 --metric cpu "$MEMORY/old/program log" "$MEMORY/new/program log"
    expect_json '.notes | any(test("fresh placement"))'
    expect_json '.comparisons[0] | .verdict == "inconclusive" and .high / .low > 1.15'
}

# That a file cannot be moved shows that it was found.
test_brief_programs_behind_a_shell_are_found() {
    MEMORY=$(mktemp -d -p /dev/shm)
    trap 'rm -rf "$MEMORY"' EXIT
    cp /bin/true "$MEMORY/program"
    succeeds compare -r 30 --metric cpu '/bin/true; :' "$MEMORY/program; :"
    expect_text out 'fresh placement'
    PATH=$PATH:$MEMORY succeeds compare -r 30 --metric cpu '/bin/true; :' 'cd .; A=1 program'
    expect_text out 'fresh placement'
}

# The test's own `tail` and `sleep` keep those files from moving.
test_passing_tool_is_no_part_of_a_side() {
    tail -f /dev/null &
    HOLDERS=($!)
    sleep 600 &
    HOLDERS+=($!)
    trap 'kill "${HOLDERS[@]}"' EXIT
    # shellcheck disable=SC2016
    local work='i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'
    succeeds compare -r 1 --metric cpu "$work" \
        "head -c 2M /dev/zero | tail -n 1; $work; [ -e slept ] || sleep 2; : >slept"
    reject_text out 'fresh placement'
    for _ in {1..8}; do # `tail` is busy, though a look will often find it waiting
        succeeds compare -r 1 --metric cpu "$work" 'seq 10000000 | tail -n 1'
        expect_text out 'fresh placement'
    done
}

test_scripts_need_no_placement() {
    MEMORY=$(mktemp -d -p /dev/shm)
    trap 'rm -rf "$MEMORY"' EXIT
    printf '#!/bin/bash\nfor ((i = 0; i < 3000; i++)); do :; done\n' | tee "$MEMORY/old" >"$MEMORY/new"
    chmod +x "$MEMORY"/*
    succeeds compare -r 2 "$MEMORY/old" "$MEMORY/new"
    reject_text out 'fresh placement'
}

# The program is slow for as long as its data stays in the page frames that `mark` found it in.
test_placement_is_named_as_the_cause() {
    on_disk
    cc -x c -o "$DISK/old" - <<'END'
#include <fcntl.h>
#include <unistd.h>
static const char data[1 << 18] = {1};
int main(int argc, char **argv)
{
    unsigned long frames = 0, marked = 0, entry;
    int map = open("/proc/self/pagemap", O_RDONLY);
    for (unsigned long i = 0; i < sizeof data; i += getpagesize()) {
        entry = *(const volatile char *)(data + i);
        pread(map, &entry, 8, (unsigned long)(data + i) / getpagesize() * 8);
        frames = frames * 31 + (entry << 9 >> 9);
    }
    if (argc > 1)
        return !frames || write(creat("marked", 0644), &frames, 8) != 8;
    read(open("marked", O_RDONLY), &marked, 8);
    return usleep(frames == marked ? 80000 : 20000);
}
END
    cp "$DISK/old" "$DISK/new"
    "$DISK/new" mark || return 0 # only root sees page frames
    succeeds -r 8 --threshold 50 --export-json result "$DISK/old" "$DISK/new"
    expect_json '[.causes[].kind] == ["placement"] and .as_they_lay.verdict == "slower"' result
    head -n 1 out | grep -q 'only because of where they lie in memory'
    reject_text out 'filled a cache'
}

test_interpreters_and_scripts_work() {
    printf '#!/usr/bin/env perl\nuse POSIX; exit(POSIX::floor(0.5));\n' >script
    echo true >no-shebang
    chmod +x script no-shebang
    succeeds compare -r 2 ./script ./no-shebang '/usr/bin/python3 -c "import json, zlib"'
}

test_lockstep() {
    cc -O1 -x c -o spin - <<'END'
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int argc, char **argv)
{
    for (volatile long i = atol(argv[1]); i > 0; i--)
        continue;
    if (argc > 2 && *argv[2] == 's') usleep(1);
    if (argc > 2 && *argv[2] == 't') poll(0, 0, 20);
    if (argc > 2 && *argv[2] == 'm')
        mmap(0, 1 << 24, PROT_READ, MAP_SHARED | MAP_POPULATE, fileno(fopen("big", "r")), 0);
    if (argc > 2 && *argv[2] == 'd') for (double end = now() + 0.06; now() < end;) continue;
    if (argc > 2 && *argv[2] == 'w') fopen("file", "w");
    if (argc > 2 && *argv[2] == 'p') socket(AF_INET, SOCK_STREAM, 0);
    if (argc > 2 && *argv[2] == 'f') system("true");
    if (argc > 2 && *argv[2] == 'c') puts(memset(calloc(1, 1 << 26), 1, (1 << 26) - 1));
}
END
    succeeds compare --lockstep --json './spin 2000000' './spin 20000000'
    expect_json '.comparisons[0].verdict == "slower"'
    fails_with 1 compare --lockstep -p 'echo 1 >n' -p 'echo 2 >n' './spin 1' './spin 1'
    expect_text err 'its own --prepare'
    fails_with 1 compare --lockstep -L n 1,2 -s 'echo {n} >n' './spin 1'
    expect_text err 'its own --setup'
    fails_with 1 compare --lockstep './spin 1 deadline' './spin 2 deadline'
    expect_text err 'it works by the clock'
    truncate -s 16M big
    while read -r habit message; do
        fails_with 1 compare --lockstep './spin 1' "./spin 1 $habit"
        expect_text err "does not suit NEW: it $message"
    done <<'END'
sleep sleeps
timeout sleeps or waits, for
map holds .* compete for cache
write writes to .*/file
port uses the network
fork starts threads or processes
cache holds .* compete for cache
END
}

run_tests "$@"
