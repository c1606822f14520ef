# shellcheck shell=bash
# Sourced by every script in tests/cli and tests/full. A script defines functions named test_*
# and ends with `run_tests "$@"`. Each runs under `set -e` in an empty folder of its own.
set -u
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
WHYSLOWER=${WHYSLOWER:-$ROOT/build/whyslower}
export WHYSLOWER_TOOLS=${WHYSLOWER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/whyslower-tools}
SCRATCH=$(mktemp -d)
chmod 755 "$SCRATCH"
trap 'chmod -R u+w "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
export XDG_CACHE_HOME=$SCRATCH/cache COLUMNS=200
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

fail() {
    echo "FAILED: $*"
    tail -n 60 out err 2>/dev/null | cut -c -400
    exit 1
} >&2

# expect_status STATUS COMMAND...: leaves the command's output in the files `out` and `err`.
expect_status() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    [ "$status" = "$1" ] || fail "status $status instead of $1 from: ${*:2}"
}

succeeds() { expect_status 0 "$WHYSLOWER" "$@"; }
fails_with() { expect_status "$1" "$WHYSLOWER" "${@:2}"; }

# expect_text FILE REGEX, reject_text FILE REGEX
expect_text() { grep -qE -- "$2" "$1" || fail "no /$2/ in $1"; }
reject_text() { ! grep -qE -- "$2" "$1" || fail "/$2/ in $1"; }
expect_equal() { [ "$1" = "$2" ] || fail "'$1' instead of '$2'"; }

# expect_json JQ_CONDITION [FILE]
expect_json() { jq -e "$1" "${2:-out}" >/dev/null || fail "not true of ${2:-out}: $1"; }

# as_user ARGUMENT...: runs whyslower without privileges, also when the tests run as root.
as_user() {
    [ "$(id -u)" = 0 ] || { "$WHYSLOWER" "$@"; return; }
    [ -e "$SCRATCH/whyslower" ] || cp "$WHYSLOWER" "$SCRATCH/whyslower"
    chmod 777 .
    env -u HOME -u XDG_CACHE_HOME PATH=/usr/local/bin:/usr/bin:/bin \
        setpriv --reuid=65534 --regid=65534 --clear-groups "$SCRATCH/whyslower" "$@"
}

# run_tests [NAME...]
run_tests() {
    local passed=0 failed=0 name started
    local names=("$@")
    [ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_)
    for name in "${names[@]}"; do
        mkdir "$SCRATCH/$name"
        started=$SECONDS
        (
            set -eE
            trap 'echo "FAILED: line $LINENO: $BASH_COMMAND" >&2' ERR
            cd "$SCRATCH/$name"
            "$name"
        )
        # shellcheck disable=SC2181 # inside an `if`, the subshell would ignore `set -e`
        if [ $? = 0 ]; then
            passed=$((passed + 1))
            echo "ok $name ($((SECONDS - started)) s)"
        else
            failed=$((failed + 1))
            echo "not ok $name"
        fi
    done
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
