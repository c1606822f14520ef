#!/bin/bash
# A CMake project in C, C++ and Fortran with LTO, recorded in one folder and used in another.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
"$ROOT/scripts/need" cmake g++ gfortran make || exit

write_project() {
    mkdir "$1"
    cp "$ROOT/examples/pgo/words.c" "$1"
    cat >"$1/CMakeLists.txt" <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(mixed C CXX Fortran)
add_compile_options(-O2 -flto ${EXTRA})
add_link_options(-flto)
add_executable(words words.c)
add_executable(shapes shapes.cpp)
add_executable(sums sums.F90)
EOF
    cat >"$1/shapes.cpp" <<'EOF'
#include <map>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>
namespace {
struct Shape { virtual int sides(int) { return 0; } };
struct Square : Shape { int sides(int n) override { return n > 90 ? throw std::range_error("") : 4; } };
}
Shape *shape = new Square;
int main()
{
    std::map<int, int> seen;
    for (int i = 0; i < 100; i++)
        try { seen[shape->sides(i)]++; } catch (std::range_error &) { seen[0]++; }
    if (fork())
        wait(nullptr);
}
EOF
    cat >"$1/sums.F90" <<'EOF'
program sums
  integer i, total
  total = 0
  do i = 1, 100
    if (mod(i, 3) == 0) total = total + i
  end do
  print *, total
end
EOF
}

test_a_project_in_another_folder() {
    local build='cmake -S . -B b && cmake --build b'
    write_project sender
    write_project receiver
    cd sender
    succeeds pgo record --build "$build" --train 'b/words words.c && b/shapes && b/sums' -o ../sent
    expect_json '.objects | length == 3' ../sent/whyslower-pgo.json
    succeeds pgo check --profile ../sent --build "$build" --json
    expect_json '.findings == [] and .differences == [] and .checked.objects == 3'
    cd ../receiver
    succeeds pgo repair --profile ../sent --build "$build" -o ../repaired --json
    expect_json '(.findings | length) > 3 and all(.findings[]; .repairable)'
    cp -R ../repaired/. .
    expect_status 0 sh -c 'cmake -B b -DEXTRA="-fprofile-use;-Werror" && cmake --build b'
    nm b/words >symbols
    reject_text symbols gcov
}

run_tests "$@"
