#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
DATA=$ROOT/tests/data/diff

names() { jq -r "[.functions[] | select($1).name] | unique[]" out; }
status_of() { jq -r --arg name "$1" '[.functions[] | select(.name == $name).status] | sort | join(" ")' out; }
NOT_SAME='.status != "identical" and .status != "moved"'

# build_both COMMAND...: makes the files `old` and `new`.
build_both() {
    "$@" -o old &
    "$@" -DNEW -o new
    wait $!
}

expect_cases() {
    build_both "$@" "$DATA/cases.c"
    succeeds diff --json old new
    diff <(grep -oP '^KEPT .*\b\Kchanged_\w+' "$DATA/cases.c" | LC_ALL=C sort) <(names "$NOT_SAME") >err ||
        { : >out; fail "wrong functions from: $*"; }
}

test_each_kind_of_change_is_found_and_nothing_else() {
    for flags in -pie '-no-pie -fno-pie' '-shared -fPIC' '-fno-plt -Wl,-z,pack-relative-relocs'; do
        # shellcheck disable=SC2086 # several words
        expect_cases gcc -O2 $flags "$DATA/ballast.c"
    done
    expect_cases clang -O2 -fuse-ld=lld "$DATA/ballast.c"
    expect_cases gcc -O2 -c
}

test_aarch64() {
    "$ROOT/scripts/need" gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    expect_cases aarch64-linux-gnu-gcc -O2 -fno-section-anchors "$DATA/ballast.c"
    expect_cases aarch64-linux-gnu-gcc -O2 -fno-section-anchors -c
    expect_cases clang --target=aarch64-linux-gnu -fuse-ld=lld -O2 -shared -fPIC "$DATA/ballast.c"
    succeeds diff --show changed_string old new
    expect_text out '"a string that ends in 1" +\| .*ends in 2'

    gcc -c "$DATA/cases.c" -o x86.o
    fails_with 1 diff x86.o new
    expect_text err 'x86.o is for x86-64 and new for AArch64'
}

test_constants_behind_a_section_anchor() {
    "$ROOT/scripts/need" gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    for last in 4 5; do
        echo "static const int a[] = {1, 2, 3, 9}, b[] = {7, 2, 3, $last}, c[] = {6, 1, 3, 8};
              int f(int i) { return a[i] + b[i] + c[i]; }
              int g(int i) { return b[i + 1] * a[i]; }" >t.c
        aarch64-linux-gnu-gcc -O2 -shared t.c -o $last
    done
    succeeds diff --json 4 5
    expect_equal "$(names "$NOT_SAME" | xargs)" 'f g'
}

test_stripped_files_work_from_unwind_tables() {
    build_both gcc -O2 "$DATA/ballast.c" "$DATA/cases.c"
    nm new | sed -nE 's/^0*(\w+) T (\w+)/sub_\1 \2/p' | sort >known
    strip old new
    succeeds diff --json old new
    names "$NOT_SAME" | sort | join - known | cut -d' ' -f2 | sort >found
    expect_equal "$(grep -o 'changed_.*' known | sort | comm -23 - found)" ''
    names '.status == "moved"' | sort | join - known >moved
    expect_text moved same_switch
    expect_text moved same_double
    expect_json '.notes[0] | test("stripped")'
}

test_stripping_changes_nothing() {
    gcc -O2 "$DATA/ballast.c" "$DATA/cases.c" -o old
    gcc -O2 "$DATA/cases.c" "$DATA/ballast.c" -s -o reordered
    gcc -O2 -static "$DATA/ballast.c" -o static
    strip static -o stripped
    for files in 'static stripped' 'stripped static' 'old reordered'; do
        # shellcheck disable=SC2086 # two words
        succeeds diff --json $files
        expect_json '.answer == "same"'
    done
}

test_a_stripped_table_goes_on_past_an_entry_that_is_read_directly() {
    echo 'extern const char map[]; int any(int i) { return map[i]; } int some(void) { return map[2] + map[4]; }
          int main(void) { return 0; }' >users.c
    for last in 1 2; do
        echo "const char map[] = {0, 1, 2, 3, 4, 5, 6, $last};" >map.c
        gcc -O2 -s -Wl,--export-dynamic-symbol=any users.c map.c -o $last
    done
    succeeds diff --json 1 2
    expect_equal "$(names "$NOT_SAME")" any
}

# As in glibc's strcpy and _dl_higher_prime_number.
test_unaligned_jump_tables_and_tables_reached_from_their_end() {
    [ "$(uname -m)" = x86_64 ] || return 0
    cat >tables.S <<'END'
    .text
    .skip PADDING
    .type jumps, @function
jumps:
    lea .Lcases(%rip), %r11
    movslq (%r11,%rdi,4), %rcx
    add %r11, %rcx
    jmp *%rcx
1:  inc %eax
2:  ret
    .size jumps, . - jumps
    .type searches, @function
searches:
    lea .Lend(%rip), %rcx
    lea -32(%rcx), %rdx
    mov (%rdx,%rdi,4), %eax
    ret
    .size searches, . - searches
    .section .rodata
    .long 7, 13, THIRD, 61, 127, 251, 509, 1021
.Lend:
    .byte 1
.Lcases:
    .long 1b - .Lcases, CASE - .Lcases
END
    cc -shared -nostdlib -DPADDING=16 -DTHIRD=31 -DCASE=2b tables.S -o old
    cc -shared -nostdlib -DPADDING=48 -DTHIRD=31 -DCASE=2b tables.S -o moved
    cc -shared -nostdlib -DPADDING=48 -DTHIRD=37 -DCASE=1b tables.S -o new
    succeeds diff --json old moved
    expect_equal "$(status_of jumps) $(status_of searches)" 'moved moved'
    succeeds diff --json old new
    expect_equal "$(status_of jumps) $(status_of searches)" 'changed changed'
}

test_link_orders_of_static_glibc() {
    echo 'int main(void) { return 0; }' | cc -c -x c - -o main.o
    for seed in 1 2; do
        cc -static main.o -fuse-ld=lld "-Wl,--shuffle-sections=*=$seed" -o $seed
    done
    succeeds diff --json 1 2
    expect_equal "$(names "$NOT_SAME")" ''
}

mutants() { python3 -B "$ROOT/tests/support/mutants.py" "$@"; }

# In these orders, addresses just before a string or a table land in other data on each side.
test_addresses_just_outside_sqlite_constants() {
    mutants link old 12
    mutants link new 13
    succeeds diff --json old new
    expect_equal "$(names "$NOT_SAME")" ''
    perl -0777 -pi -e 's/922337203685477580\0/822337203685477580\0/' new
    succeeds diff --json old new
    expect_json '.functions | any(.name == "sqlite3Atoi64" and .status == "changed")'
}

test_sqlite_link_orders_and_mutations() {
    mutants link old 1
    mutants link new 2
    succeeds diff --json old new
    expect_equal "$(names "$NOT_SAME")" ''
    expect_json '.answer == "same" and ([.functions[] | select(.status == "moved")] | length > 2000)'

    mutants mutate new mutant 100 1 | sort >mutated
    expect_equal "$(wc -l <mutated)" 100
    succeeds diff --json old mutant
    expect_equal "$(names '.status == "changed"' | sort | comm -23 mutated -)" ''

    # Without symbols, an address just outside a table cannot always be told from a change.
    strip old new
    succeeds diff --json old new
    expect_json "[.functions[] | select($NOT_SAME).change] | length < 4 and all(. == \"unsure\")"
}

test_padding_is_no_change_and_loops_are_shown() {
    gcc -O2 -falign-loops=1 -falign-jumps=1 -falign-functions=1 "$DATA/ballast.c" "$DATA/cases.c" -o old
    gcc -O2 -falign-loops=64 -falign-jumps=32 "$DATA/ballast.c" "$DATA/cases.c" -o new
    succeeds diff --json old new
    expect_equal "$(names "$NOT_SAME")" ''
    succeeds diff --show same_loop old new
    expect_text out 'same code, at other addresses'
    expect_text out 'same_loop\+\w+ +[0-9]+ +[0-9]+ → 0 '
}

test_avx512() {
    for last in 1 2; do
        echo ".type f,@function; f: vpternlogd \$0x96, k(%rip), %zmm1, %zmm2{%k1}; ret; .size f,.-f
              .type g,@function; g: vpdpbusd k(%rip){1to16}, %zmm17, %zmm18; ret; .size g,.-g
              .section .rodata; .skip $last*64; k: .fill 63,1,7; .byte $last" >t.s
        gcc -nostdlib -shared t.s -o $last
    done
    succeeds diff --json 1 2
    expect_equal "$(status_of f), $(status_of g)" 'changed, identical'
    succeeds diff 1 2
    expect_text out 'vpternlogd zmm2 \{k1\}'
}

test_unknown_instructions_are_unsure() {
    for value in 1 2; do
        echo ".type f,@function; f: .byte 0x06; ret; .size f,.-f; .data; .byte $value" >t.s
        gcc -nostdlib -shared t.s -o $value
    done
    succeeds diff --json 1 2
    expect_json '.functions[0] | .status == "changed" and .change == "unsure"'
}

test_clones_statics_and_cold_parts() {
    # define NAME BODY
    define() { echo ".type $1,@function; $1: $2; ret; .size $1,.-$1"; }
    { echo '.file "a.c"'; define helper 'inc %eax'; define work.isra.0 'call helper'; } >a1.s
    { echo '.file "a.c"'; define helper 'inc %eax'; define work.constprop.2.lto_priv.0 'call helper'; } >a2.s
    { echo '.file "b.c"'; define helper 'dec %eax'; define hot 'jz hot.cold'; define hot.cold cld; define gone hlt; } >b1.s
    { echo '.file "b.c"'; define helper 'neg %eax'; define hot 'jz hot.cold.1'; define hot.cold.1 std; define fresh hlt; } >b2.s
    gcc -nostdlib -shared a1.s b1.s -o old
    gcc -nostdlib -shared b2.s a2.s -o new
    succeeds diff --json old new
    expect_equal "$(status_of work), $(status_of gone), $(status_of fresh)" 'moved, removed, added'
    expect_json '[.functions[] | select(.name == "helper") | .file + " " + .status] | sort == ["a.c moved", "b.c changed"]'
    expect_json '.functions[] | select(.name == "hot").change == "cold-part"'
    fails_with 1 diff --function helper work new
    expect_text err 'a.c:helper'
    succeeds diff --function a.c:helper a.c:helper old new
    expect_text out 'same code'
}

test_cpp_and_rust_names() {
    for hash in 0123456789abcdef fedcba9876543210; do
        for name in _ZN2ns5parseEPKc "_ZN4demo5count17h${hash}E" "_RNvCs${hash:0:6}_4demo3sum"; do
            echo ".type $name,@function; $name: ret; .size $name,.-$name"
        done >t.s
        gcc -c t.s -o "${hash:0:1}.o"
    done
    succeeds diff --json 0.o f.o
    expect_equal "$(names '.status == "identical"' | xargs)" 'demo::count demo::sum ns::parse(char const*)'
    succeeds diff --show parse 0.o f.o

    name=_ZNSt7__cxx1112basic_stringIwSt11char_traitsIwESaIwEE6appendEPKwm
    for body in cld std; do
        echo ".type $name,@function; $name: $body; ret; .size $name,.-$name" | gcc -c -x assembler - -o $body.o
    done
    succeeds diff cld.o std.o
    expect_text out '^ +std::__cxx11::basic_string<…>::append +changed'
    succeeds diff --show 'std::__cxx11::basic_string<…>::append' cld.o std.o
}

test_source_lines_and_separate_debug_files() {
    build_both gcc -O2 -g -Wl,--build-id "$ROOT/examples/diff/rows.c"
    for file in old new; do
        id=$(readelf -n $file | sed -n 's/.*Build ID: //p')
        mkdir -p "debug/.build-id/${id:0:2}"
        objcopy --only-keep-debug $file "debug/.build-id/${id:0:2}/${id:2}.debug"
        strip $file
    done
    succeeds diff --debug-dir debug --export-markdown plain.md --style color old new
    expect_text out $'\e\\[32m'
    expect_text out "rows.c:[0-9]+  if \(\*text < '0'"
    reject_text plain.md 'rows.c:|movsx'
    fails_with 1 diff old "debug/.build-id/${id:0:2}/${id:2}.debug"
    expect_text err 'only debug information'

    cp "debug/.build-id/${id:0:2}/${id:2}.debug" old.debug
    succeeds diff old new
    expect_text out 'Both files are stripped'

    build_both gcc -O2 -g -c -ffunction-sections "$ROOT/examples/diff/rows.c"
    succeeds diff --show is_close old new
    expect_text out 'rows.c:[0-9]+  return a - b < TOLERANCE'
}

test_two_functions_of_one_file() {
    echo 'int g, h; int a(int n) { return n ? a(n - 1) * g : 1; } int b(int n) { return n ? b(n - 1) * g : 1; }
          int c(int n) { return n ? c(n - 1) * h : 1; } int main(void) { return 0; }' >t.c
    gcc -O1 t.c -o t
    for file in t t.stripped; do
        strip t -o t.stripped
        read -r a b c < <(nm t | sed -nE 's/^0*(\w+) T [abc]$/0x\1/p' | xargs)
        succeeds diff --json --function "$a" "$b" $file
        expect_json '.functions[0].status == "moved"'
        succeeds diff --json --function "$a" "$c" $file $file
        expect_json '.functions[0].change == "targets"'
    done
    fails_with 1 diff --function a mian t
    expect_text err "no function 'mian'"
    fails_with 2 diff t
}

test_jitdump() {
    python3 - <<'END'
import struct
codes = [("a", b"\x8d\x47\x01\xc3"), ("b", b"\x8d\x47\x01\xc3"), ("c", b"\x8d\x47\x02\xc3")]
dump = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0)
for i, (name, code) in enumerate(codes):
    body = struct.pack("<2I4Q", 1, 1, 4096 * (i + 1), 4096 * (i + 1), len(code), i) + name.encode() + b"\0" + code
    dump += struct.pack("<2IQ", 0, 16 + len(body), i + 1) + body
open("jit.dump", "wb").write(dump)
END
    succeeds diff --function a b jit.dump
    expect_text out 'have the same code'
    succeeds diff --function a c jit.dump
    expect_text out 'rdi\+0x1\] +\| .*rdi\+0x2'
}

test_bad_input() {
    head -c 3000 /bin/ls >short
    : >empty
    mkfifo pipe
    echo 'int f(void) { return 1; }' >t.c
    gcc -c -flto t.c -o lto.o
    gcc -c -m32 t.c -o small.o
    ar rcS lib.a small.o
    gcc -c t.c -o large.o
    # Makes .text, the first section, 600 MiB long.
    table=$(od -An -j40 -N8 -tu8 large.o)
    printf '\0\0\200\45' | dd of=large.o bs=1 seek=$((table + 96)) conv=notrunc status=none
    truncate -s 700M large.o
    while read -r file message; do
        fails_with 1 diff /bin/ls "$file"
        expect_text err "$file.*$message"
    done <<'END'
short truncated
empty not an ELF
t.c not an ELF
pipe a pipe
. a folder
missing No such file
lto.o no machine code
small.o another architecture
lib.a an archive
large.o too large
END
}

run_tests "$@"
