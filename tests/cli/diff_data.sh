#!/bin/bash
# What changes a program and none of its instructions.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

changed() { jq -r '[.functions[] | select(.status != "identical" and .status != "moved").name] | sort | join(" ")' out; }
data() { jq -r '[.data[] | "\(.kind) \(.name)"] | sort | join(", ")' out; }

# diff_builds SOURCE FLAG...: compares its builds with N as 1 and as 2.
diff_builds() {
    echo "$1" >t.c
    gcc -O2 -DN=1 t.c "${@:2}" -o 1 &
    gcc -O2 -DN=2 t.c "${@:2}" -o 2
    wait $!
    succeeds diff --json 1 2
}

expect_only_data() {
    expect_equal "$(changed)" ''
    expect_equal "$(data)" "$1"
    expect_json '.answer != "same"'
}

test_initial_values() {
    source='int limit = N, same = 7, other = 7, *p = N > 1 ? &same : &other, zero = N - 1;
            const char *word = N > 1 ? "two" : "one"; __thread int own = N, kept = 3;
            int main(void) { return limit + *p + *word + own + kept + same * other; }'
    diff_builds "$source"
    expect_only_data 'variable limit, variable own, variable p, variable word, variable zero'
    expect_json '.answer == "different"'
    succeeds diff 1 2
    expect_text out '^The data differs'
    expect_text out 'limit +changed +size or initial value'

    diff_builds "${source/, zero = N - 1/}" -s
    expect_equal "$(changed)" ''
    expect_json '[.data[] | select(.kind == "variable" and .used_by)] | length >= 4'
    expect_json '.data | any(.name | startswith(".tdata"))'
}

test_a_thread_local_value_alone() {
    diff_builds '__thread int own = N; int main(void) { return own; }' -s -Wl,--build-id=none
    expect_only_data 'variable .tdata+0'
}

test_statics_that_share_a_name() {
    diff_builds 'int f(void) { static int n = 5; return n++; } int g(void) { static int n = N; return n--; }' -shared
    expect_only_data 'variable n'
    expect_json '.data[0].used_by == "g"'
}

test_data_that_no_function_leads_to() {
    diff_builds 'const int table[] = {7, N};' -shared -s
    expect_only_data 'export table'
    diff_builds '__attribute__((used)) static const int table[] = {N, 3 - N};' -shared -s
    expect_only_data 'section .rodata'
    diff_builds '__attribute__((used, section("steps"))) static int a = N, b = 3 - N;
                 extern int __start_steps[]; int main(void) { return __start_steps[0]; }' -s
    expect_json '.answer == "different" and (.data | any(.name == "steps"))'
}

test_the_bytes_after_a_narrow_relocation() {
    [ "$(uname -m)" = x86_64 ] || return 0
    diff_builds '#if N == 1
                 __asm__(".data; v: .long elsewhere, 1; .size v, 8");
                 #else
                 __asm__(".data; v: .long elsewhere, 2; .size v, 8");
                 #endif' -c
    expect_only_data 'variable v'
}

test_the_order_of_constructors() {
    diff_builds 'int n; __attribute__((constructor(200 + N))) void add(void) { n += 2; }
                 __attribute__((constructor(203 - N))) void triple(void) { n *= 3; }
                 int main(void) { return n; }'
    expect_only_data 'list .init_array'
}

test_what_the_loader_is_told() {
    echo 'int f(void) { return 1; } int g(void) { return 2; }' >t.c
    echo 'A { global: f; };' >a.map
    echo 'B { global: f; };' >b.map
    echo 'int f(void); int h(void) { return f() + 1; }' >user.c
    gcc -c -fPIC t.c user.c
    for version in a b; do
        gcc -shared t.o -Wl,--version-script=$version.map,-soname=lib.so -o $version.so
        gcc -shared user.o $version.so -o $version
    done
    succeeds diff --json a b
    expect_json '.data == [{kind: "version", name: "f", status: "changed", old: "A", new: "B"}]'

    gcc -shared t.o -Wl,-e,f -o old
    gcc -shared t.o -Wl,-e,g,--no-as-needed,-z,now,--enable-new-dtags,-rpath,/opt -lm -o new
    succeeds diff --json old new
    expect_only_data 'loading ENTRY, loading FLAGS, loading FLAGS_1, loading NEEDED, search-path RUNPATH'

    echo '{ local: g; };' >hide.map
    gcc -shared t.o -Wl,-e,f,--version-script=hide.map -o new
    succeeds diff --json old new
    expect_only_data 'export g'
}

test_a_missing_unwind_entry() {
    echo 'void g(void); int f(void) { g(); return 1; }' >t.c
    gcc -O2 -c t.c -o old
    gcc -O2 -c -fno-asynchronous-unwind-tables -fno-unwind-tables t.c -o new
    succeeds diff --json old new
    expect_only_data 'unwind f'
}

test_exception_tables() {
    "$ROOT/scripts/need" g++
    while read -r command; do
        $command -O2 -std=c++14 -w "$ROOT/tests/data/diff/catches.cc" -o old &
        $command -O2 -std=c++14 -w -DNEW "$ROOT/tests/data/diff/catches.cc" -o new
        wait $!
        succeeds diff --json old new
        expect_json '[.functions[] | select(.change == "exceptions").name] | sort ==
                     ["changed_imported_type", "changed_own_type", "changed_specification"]'
        expect_json '[.functions[] | select(.name | startswith("same_")).change] | all(. == null)'
    done <<'END'
g++ -c -fno-pie
g++ -shared -fPIC -s
clang++ -c
clang++ --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -shared -fPIC
END
}

test_link_orders_of_stripped_cpp() {
    "$ROOT/scripts/need" g++
    echo 'int main(void) { return 0; }' | cc -c -x c - -o main.o
    for seed in 1 2; do
        g++ main.o -s -static-libstdc++ -Wl,-u,_ZSt4cout,-u,_ZNSt8ios_base4InitC1Ev -fuse-ld=lld \
            "-Wl,--shuffle-sections=*=$seed" -o $seed
    done
    succeeds diff --json 1 2
    expect_json '(.functions | length > 3000) and ([.functions[] | select(.change)] | length < 40)'
    expect_json '.functions | all(.status == "moved" or .status == "identical" or .change == "unsure")'
    perl -0777 -pi -e 's/St9bad_alloc\0/St9bad_allod\0/' 2
    succeeds diff --json 1 2
    expect_json '.answer == "different"'
}

test_a_table_of_offsets_to_rust_strings() {
    [ "$(uname -m)" = x86_64 ] || return 0
    cat >names.S <<'END'
    .ident "rustc"
    .type _RNvC4demo4name, @function
_RNvC4demo4name:
    lea .Ltable(%rip), %rcx
    movslq (%rcx,%rdi,4), %rax
    add %rcx, %rax
    ret
    .size _RNvC4demo4name, . - _RNvC4demo4name
    .section .rodata
#ifdef SWAP
2:  .ascii "south"
1:  .ascii LAST
#else
1:  .ascii "north"
2:  .ascii "south"
#endif
    .balign 4
.Ltable:
    .long 1b - .Ltable, 2b - .Ltable
    .byte 0xff
END
    cc -shared -nostdlib names.S -o old
    cc -shared -nostdlib -DSWAP -DLAST='"north"' names.S -o moved
    cc -shared -nostdlib -DSWAP -DLAST='"norse"' names.S -o new
    succeeds diff --json old moved
    expect_json '.answer == "same"'
    succeeds diff --json old new
    expect_equal "$(changed)" demo::name
}

run_tests "$@"
