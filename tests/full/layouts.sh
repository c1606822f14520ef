#!/bin/bash
# Layouts with each compiler, linker and build system, and on real projects.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=../support/projects.sh
. "$ROOT/tests/support/projects.sh"
"$ROOT/scripts/need" clang lld mold llvm libclang-rt-dev cmake meson ninja-build \
    gfortran googletest librust-pulldown-cmark-dev || exit
command -v cargo >/dev/null || "$ROOT/scripts/need" cargo || exit

# with_file NAME: adds standard input to each tag of a placed_project.
with_file() {
    local text tag
    text=$(cat)
    for tag in base more; do
        git checkout -q "$tag" && git tag -d "$tag" >/dev/null
        mkdir -p "$(dirname "$1")" && echo "$text" >"$1" && commit "$tag"
    done
}

test_compilers_and_linkers() {
    placed_project
    for compiler in gcc clang; do
        for linker in bfd gold lld mold; do
            expect_varied "$compiler -O2 -fuse-ld=$linker main.c work.c" ./a.out
        done
    done
}

test_link_time_optimisation() {
    placed_project
    for options in 'gcc -flto' 'gcc -flto -fuse-ld=mold' 'clang -flto' 'clang -flto -fuse-ld=lld' \
        'clang -flto=thin -fuse-ld=lld' 'clang -flto=thin' 'clang -flto -fuse-ld=mold'; do
        expect_varied "$options -O2 -c main.c work.c && $options -O2 main.o work.o" ./a.out
    done
}

test_ways_to_link() {
    placed_project
    local shared='cc -O2 -shared -fPIC work.c -o libwork.so'
    expect_varied 'cc -O2 -c work.c && ar rc libwork.a work.o && cc main.c -L. -lwork' ./a.out
    expect_varied "$shared && cc main.c -L. -lwork -Wl,-rpath,\$PWD" ./a.out
    expect_varied "$shared -fuse-ld=lld && cc main.c -L. -lwork" 'LD_LIBRARY_PATH=. ./a.out'
    expect_varied 'cc -O2 -static -s -Wl,--gc-sections main.c work.c' ./a.out
    expect_varied 'cc -O2 -no-pie main.c work.c && strip a.out && mkdir bin && mv a.out bin/x' bin/x
    expect_varied 'echo main.c work.c >list && cc -O2 @list && rm list' ./a.out
    expect_varied "\$WHYSLOWER_WRAP $(command -v gcc) -O2 main.c work.c" ./a.out
    expect_varied "clang --ld-path=$(command -v ld.lld) -O2 main.c work.c" ./a.out
    # shellcheck disable=SC2016 # for the build's shell
    CC=$(command -v clang) expect_varied '$CC -O2 main.c work.c' ./a.out
}

test_cxx_and_fortran() {
    cat >throws.cpp <<'END'
#include <map>
#include <stdexcept>
#include <string>
static const std::map<std::string, int> table{{"a", 1}};
thread_local int calls;
int main() { try { calls++; return table.at("b"); } catch (const std::out_of_range &) { return calls - 1; } }
END
    printf 'program sum\nprint *, 1 + 1\nend program\n' >sum.f90
    for build in 'g++ -O2 throws.cpp' 'clang++ -O2 -fuse-ld=lld throws.cpp' 'gfortran -O2 sum.f90' \
        'g++ -O2 -static throws.cpp' 'g++ -O2 -flto -fuse-ld=mold throws.cpp'; do
        succeeds compare -r 2 --layouts 4 --build "$build" --run ./a.out . .
        expect_text out 'across 4 layouts'
        reject_text out 'moved together|ended early'
    done
}

test_cmake() {
    placed_project
    with_file CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(placed C)
add_library(work work.c)
add_executable(program main.c)
target_link_libraries(program work)
END
    local configure='cmake -B build -DCMAKE_BUILD_TYPE=Release'
    expect_varied "$configure && cmake --build build" build/program
    expect_varied "$configure -GNinja -DBUILD_SHARED_LIBS=ON && ninja -C build" build/program
    expect_varied "$configure -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON && make -C build" build/program
}

test_meson() {
    placed_project
    with_file meson.build <<'END'
project('placed', 'c')
executable('program', 'main.c', link_with: static_library('work', 'work.c'))
END
    expect_varied 'meson setup build --buildtype=release && ninja -C build' build/program
}

test_profile_guided_builds() {
    placed_project
    for compiler in gcc clang; do
        succeeds compare --json -r 2 --layouts 4 --train ./a.out --run ./a.out base more \
            --build "$compiler -O2 -Werror -flto -c main.c work.c && $compiler -O2 -flto *.o"
        expect_json "$LAYOUTS | .samples == 4"
        reject_text out 'moved together'
    done
    # Clang marks what the training never ran.
    echo 'int never(void) { return puts(""); }' >>work.c
    succeeds compare -r 1 --build 'clang -O2 -c work.c && clang main.c work.o' --train ./a.out \
        --run 'objdump -h work.o | grep -q text.unlikely' . .
}

test_five_percent_more_time_is_code() {
    succeeds --json --build 'make WORK={work}' -L work 100,105 --run ./program "$ROOT/examples/layout"
    expect_json '.causes[0].kind == "code" and all(.causes[]; .kind != "layout")'
    expect_json "$LAYOUTS | .verdict == \"slower\""
}

test_a_real_cmake_project() {
    local build='cmake -B build -GNinja -DBUILD_GMOCK=OFF -DBUILD_SHARED_LIBS=ON'
    succeeds compare --json -r 2 --layouts 4 /usr/src/googletest /usr/src/googletest \
        --build "$build -Dgtest_build_samples=ON && ninja -C build sample1_unittest" \
        --run build/googletest/sample1_unittest
    expect_json "$LAYOUTS | .samples == 4 and .layouts.moved > 1000"
    reject_text out 'moved together|kept its layout'
}

test_a_real_cargo_project() {
    local crates=/usr/share/cargo/registry project
    project=$(echo "$crates"/pulldown-cmark-0*)
    mkdir home
    printf '[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "%s"\n' \
        "$crates" >home/config.toml
    CARGO_HOME=$PWD/home succeeds compare --json -r 2 --layouts 4 "$project" "$project" \
        --build 'cargo install --offline --path . --root installed' \
        --run installed/bin/pulldown-cmark --input "$ROOT/docs/layouts.md"
    expect_json "$LAYOUTS | .samples == 4 and .layouts.moved > 300"
    reject_text out 'moved together|kept its layout'
}

run_tests "$@"
