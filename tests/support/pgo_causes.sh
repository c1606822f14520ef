# shellcheck shell=bash
# shellcheck disable=SC2164 # tests run under set -e
# Each reason for which GCC refuses a profile, made with the compiler in $GCC. Every test holds our
# finding against what that compiler itself says when it uses the profile.
export LC_ALL=C

# compile_in FOLDER FLAG...: the example's instrumented object and notes. $SOURCE and $OBJECT
# respell the paths.
compile_in() {
    [ -d "$1" ] || cp -R "$ROOT/examples/pgo" "$1"
    (cd "$1" && "$GCC" "${@:2}" -fprofile-generate -ftest-coverage \
        -c "${SOURCE:-words.c}" -o "${OBJECT:-words.o}")
}

train_in() {
    compile_in "$@"
    (cd "$1" && "$GCC" -fprofile-generate words.o -o words && ./words "$ROOT/LICENSE" >/dev/null)
}

# use_profile FOLDER FLAG...: compiles in `receiver` with FOLDER's counts; GCC's words are in `said`.
use_profile() {
    cp "$1"/*.gcda receiver
    (cd receiver && "$GCC" -fprofile-use "${@:2}" -c "${SOURCE:-words.c}" \
        -o "${OBJECT:-words.o}") 2>said || true
}

check() { succeeds pgo check --profile "${1:-sender}" --notes receiver --json; }

# expect_findings KIND:FUNCTION...
expect_findings() {
    expect_equal "$(jq -r '[.findings[] | "\(.kind):\(.function)"] | sort | join(" ")' out)" "$*"
}

# expect_repair FLAG...: the repaired profile compiles silently, to the code of a local training.
expect_repair() {
    local before
    before=$(cksum sender/*.gc*)
    succeeds pgo repair --profile sender --notes receiver -o repaired
    expect_equal "$(cksum sender/*.gc*)" "$before"
    check repaired
    expect_findings
    rm -f receiver/*.gcda
    (cd receiver && "$GCC" "$@" -fprofile-generate -c "${SOURCE:-words.c}" -o "${OBJECT:-words.o}" &&
        "$GCC" -fprofile-generate "${OBJECT:-words.o}" -o words && ./words "$ROOT/LICENSE" >/dev/null &&
        "$GCC" "$@" -fprofile-use -c "${SOURCE:-words.c}" -o "${OBJECT:-words.o}")
    mv "receiver/${OBJECT:-words.o}" local.o
    use_profile repaired "$@"
    expect_equal "$(cat said)" ""
    cmp local.o "receiver/${OBJECT:-words.o}"
}

test_a_fitting_profile_raises_nothing() {
    train_in sender -O2 -Iolder
    compile_in receiver -O2 -Iolder
    check
    expect_json '.findings == [] and .checked.functions == 3 and .checked.unverified == 0'
    use_profile sender -O2 -Iolder
    expect_equal "$(cat said)" ""
}

test_other_edges_that_gcc_refuses() {
    train_in sender -O2 -Iolder
    compile_in receiver -O2 -Inewer
    check
    expect_findings other-edges:count_words
    expect_json '.findings[0].cause | test("GCC refuses")'
    local edge
    edge=$(jq -r '.findings[0].evidence' out | sed -E 's/edge (\S+) reads (\S+).*/\1 thought to be \2/')
    use_profile sender -O2 -Inewer
    expect_text said "corrupted profile info: .* edge $edge"
    expect_repair -O2 -Inewer
}

test_other_edges_that_gcc_accepts() {
    train_in sender -O2 -Inewer
    compile_in receiver -O2 -Iolder
    check
    expect_findings other-edges:count_words
    expect_json '.findings[0].cause | test("would not notice")'
    use_profile sender -O2 -Iolder
    expect_equal "$(cat said)" ""
    mv receiver/words.o misled.o
    expect_repair -O2 -Iolder
    ! cmp -s misled.o local.o || fail "the wrong edges made no difference"
}

test_counts_alone_show_an_impossible_flow() {
    train_in sender -O2 -Iolder
    rm sender/*.gcno
    compile_in receiver -O2 -Inewer
    check
    expect_findings inconsistent:count_words
    fails_with 1 pgo repair --profile sender --notes receiver -o repaired
    expect_text out 'Three causes remain'
    expect_text out 'whyslower pgo record --build'
    expect_text err 'needs the .gcno files'
    [ ! -e repaired ]
}

test_other_flags_change_the_flow() {
    train_in sender -O0 -Iolder
    compile_in receiver -O2 -Iolder
    check
    use_profile sender -O2 -Iolder
    local named
    named=$(sed -nE "s/.*(number of counters in profile data for|control flow of) function '(\w+)'.*/changed-flow:\2/p" said | sort -u | xargs)
    expect_text said 'number of counters'
    expect_findings "$named"
}

test_shifted_lines() {
    train_in sender -O2 -Iolder
    cp -R "$ROOT/examples/pgo" receiver
    sed -i 's/^int main/\n\n&/' receiver/words.c
    compile_in receiver -O2 -Iolder
    rm sender/*.gcno
    check
    expect_findings moved-source:main
    expect_json '.findings[0].evidence | capture("line (?<now>.*) was line (?<was>.*)")
                 | (.now | tonumber) - (.was | tonumber) == 2'
    use_profile sender -O2 -Iolder
    expect_text said "source locations for function 'main' have changed"
}

test_shifted_lines_under_a_rewritten_path() {
    train_in sender -O2 -Iolder -fprofile-abs-path
    cp -R "$ROOT/examples/pgo" receiver
    sed -i 's/^int main/\n&/' receiver/words.c
    compile_in receiver -O2 -Iolder -fprofile-abs-path
    check
    expect_json '[.findings[].evidence] == ["line 24 was line 23"]'
    rm sender/*.gcno
    check
    expect_json '.findings[0].cause | test("path or the function.s line")'
}

# libgcov overwrites the counts of an earlier build without shortening the file.
test_counts_written_over_longer_ones() {
    cp -R "$ROOT/examples/pgo" sender
    echo 'int more(int x) { return x ? x % 7 : 1; }' >>sender/words.c
    train_in sender -O2 -Iolder
    local size
    size=$(wc -c <sender/words.gcda)
    cp "$ROOT/examples/pgo/words.c" sender
    train_in sender -O2 -Iolder 2>said
    expect_equal "$(wc -c <sender/words.gcda)" "$size"
    compile_in receiver -O2 -Iolder
    check
    expect_findings
    use_profile sender -O2 -Iolder
    expect_equal "$(cat said)" ""
}

test_a_respelled_path() {
    train_in sender -O2 -Iolder
    local SOURCE=./words.c
    compile_in receiver -O2 -Inewer
    check
    expect_findings missing:is_space moved-source:count_words moved-source:main other-edges:count_words
    expect_json '.findings[-1].evidence == "./words.c was words.c"'
    use_profile sender -O2 -Inewer
    expect_text said "profile for function 'is_space' not found"
    expect_text said "source locations for function 'main' have changed"
    expect_repair -O2 -Inewer
}

test_a_renamed_object() {
    train_in sender -O2 -Iolder
    local OBJECT=other.o
    compile_in receiver -O2 -Iolder
    check
    expect_findings missing:is_space missing:null
    expect_json '.findings[0].evidence == "sent as words.gcda"'
    use_profile sender -O2 -Iolder
    expect_text said "other.gcda' profile count data file not found"
    expect_repair -O2 -Iolder
}

test_plain_names_under_a_profile_folder() {
    train_in sender -O2 -Iolder
    cp -R "$ROOT/examples/pgo" receiver
    cd receiver
    local build="${GCC##*/} -O2 -Iolder -c words.c -fprofile-use="
    PATH=$(dirname "$(command -v "$GCC")"):$PATH
    sh -c "$build../sender" 2>said
    expect_text said 'profile count data file not found'
    succeeds pgo check --profile ../sender --build "$build../sender" --json
    expect_findings missing:null
    expect_json '.findings[0].evidence | test("GCC looks for ../sender/#.*#receiver#words.gcda")'
    succeeds pgo check --profile ../sender --build "${build%=} -fprofile-dir=../sender" --json
    expect_findings missing:null
    succeeds pgo repair --profile ../sender --build "$build../sender" -o ../repaired
    sh -c "$build../repaired" 2>said
    expect_equal "$(cat said)" ""
    succeeds pgo check --profile ../repaired --build "$build../repaired" --json
    expect_findings
}

# Resetting the counters half-way through a function loses counts as a race does, but on every run.
test_counts_damaged_in_training() {
    mkdir sender
    cat >sender/words.c <<'EOF'
#include <gcov.h>
#include <signal.h>
#include <sys/mman.h>
static int *page;
static void lose_counts(int number)
{
    __gcov_reset();
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}
void store(int twice)
{
    *page = 1;
    if (twice)
        *page = 2;
}
int main(void)
{
    page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, lose_counts);
    store(1);
}
EOF
    train_in sender -O0
    mkdir receiver
    cp sender/words.c receiver
    compile_in receiver -O0
    check
    expect_findings inconsistent:store
    expect_json '.findings[0].cause | test("damaged in training")'
    use_profile sender -O0
    expect_text said 'corrupted profile info'
}

test_record_names_the_header() {
    PATH=$(dirname "$(command -v "$GCC")"):$PATH
    cp -R "$ROOT/examples/pgo" sender
    cp -R sender receiver
    cp sender/older/stdio.h sender
    cp receiver/newer/stdio.h receiver
    local build="${GCC##*/} -O2 -I. -c words.c && ${GCC##*/} words.o -o words"
    cd sender
    succeeds pgo record --build "$build" --train './words words.c' -o ../sent
    expect_equal "$(cd ../sent && echo *)" "whyslower-pgo.json words.gcda words.gcno"
    [ -z "$(find . -name '*.gc*' -o -name '*.o')" ]
    cd ../receiver
    succeeds pgo check --profile ../sent --build "$build" --json
    expect_findings other-edges:count_words
    expect_json '[.differences[] | [.kind, .subject]] == [["header", "stdio.h"]]'
    expect_json '(.report[0].text | test("count_words.: .*counted other edges"))
                 and (.report[1].text | test("differ only in the header .stdio.h"))'
    succeeds pgo check --profile ../sent --build "${build/-O2/-O0 -DSPEED=1}" --json
    expect_json '[.differences[] | select(.kind == "flag") | [.sender, .receiver]]
                 == [[null, "-DSPEED=1"], ["-O2", "-O0"]]'
    compile_in . -O2 -I.
    succeeds pgo check --profile ../sent --notes . --json
    expect_json '[.differences[].subject] == ["stdio.h"]'
}
