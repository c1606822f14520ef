# shellcheck shell=bash
# Small projects for the tests of built sides and layouts.

commit() { git add -A && git commit -qm "$1" && git tag "$1"; }

# A repository in the current folder, whose `make` gives a `program` that prints VALUE.
# `out` and `err` are the harness's.
printing_project() {
    git init -q .
    printf 'out\nerr\nprogram\n*.o\n' >.gitignore
    # shellcheck disable=SC2016 # for make
    printf 'program: program.o\n\t$(CC) program.o $(LIBS) -o program\n' >Makefile
    printf '#include <stdio.h>\n#include "value.h"\nint main(void) { printf("%%d\\n", VALUE); }\n' \
        >program.c
    echo '#define VALUE 1' >value.h && commit one
    echo '#define VALUE 2' >value.h && commit two
}

# Its work is to touch pages, so `--metric faults` measures it without noise. It touches twice as
# many if `second` lies in the upper half of a cache line, and appends to $PLACES where its
# functions, variables and heap lie. The tags are `base`, `padded`, and `more` for 5% more work.
placed_project() {
    git init -q .
    printf 'out\nerr\n' >.gitignore
    cat >work.c <<'END'
#include "settings.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#define KEEP __attribute__((noinline, used, aligned(16))) static
__asm__(".text\n.balign 64\n.skip " PADDING "\n");
static volatile int alpha = 1, beta = 2;
KEEP int second(int x) { return x * beta; }
KEEP int first(int x) { return x + alpha; }
__attribute__((noinline, aligned(128))) static int aligned(int x) { return x - beta; }
__attribute__((noinline, section(".text.hot.a"))) static int hot_a(int x) { return x ^ alpha; }
__attribute__((noinline, section(".text.hot.b"))) static int hot_b(int x) { return x | beta; }
#define AT(thing) (long)(uintptr_t)(thing)
int work(void)
{
    int pages = AT(second) % 64 < 32 ? PAGES : 2 * PAGES;
    char *memory = mmap(0, pages * 65536L, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * 65536L, MADV_NOHUGEPAGE);
    for (int i = 0; i < pages; i++)
        memory[i * 65536L] = first(second(aligned(hot_a(hot_b(i)))));
    long heap = AT(malloc(24)) % 4096;
    FILE *places = getenv("PLACES") ? fopen(getenv("PLACES"), "a") : 0;
    int between = (AT(first) > AT(hot_a)) != (AT(first) > AT(hot_b));
    if (places)
        fprintf(places, "%ld %d %d %ld %ld %d\n", AT(second) % 4096, AT(first) < AT(second),
                AT(&alpha) < AT(&beta), heap, AT(aligned) % 128, between);
    return 0;
}
END
    printf 'int work(void);\nint main(void) { return work(); }\n' >main.c
    printf '#define PADDING "16"\n#define PAGES 400\n' >settings.h && commit base
    printf '#define PADDING "48"\n#define PAGES 400\n' >settings.h && commit padded
    printf '#define PADDING "16"\n#define PAGES 425\n' >settings.h && commit more
}

# The folders `old` and `new`. With both PGO and LTO, the second touches more pages.
pgo_and_lto_sides() {
    local side
    for side in old:0 new:600; do
        mkdir "${side%:*}"
        cp "$ROOT/tests/data/pgo_and_lto.c" "${side%:*}/main.c"
        echo "int setting(void) { return ${side#*:}; }" >"${side%:*}/setting.c"
    done
}

LAYOUTS='.comparisons[] | select(.scope == "layouts")'

distinct() { cut -d' ' -f"$1" "$PLACES" | sort -u | wc -l; }

# expect_varied BUILD RUN: in a placed_project, everything moves that should, and nothing else.
expect_varied() {
    export PLACES=$SCRATCH/places
    rm -f "$PLACES"
    succeeds compare --export-json result -r 2 --seed 1 --metric faults --layouts 12 --max-time 1 \
        --build "$1" --run "$2" base more
    expect_json "$LAYOUTS | .samples == 12 and .layouts.moved > 0" result
    reject_text out 'moved together|kept its layout|ended early'
    [ "$(distinct 1)" -ge 8 ] || fail "padding did not vary with: $1"
    [ "$(distinct 2)" = 2 ] || fail "function order did not vary with: $1"
    [ "$(distinct 3)" = 2 ] || fail "data order did not vary with: $1"
    [ "$(distinct 4)" -ge 6 ] || fail "the heap did not move with: $1"
    [ "$(cut -d' ' -f5,6 "$PLACES" | sort -u)" = "0 0" ] || fail "alignment or grouping lost: $1"
}
