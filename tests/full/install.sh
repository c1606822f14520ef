#!/bin/bash
# Every way of installing works without the build tree, and so do other compilers and machines.
source "$(dirname "$0")/../support/harness.sh"

# As an ordinary user without a home, from a folder that cannot be written to.
check_installed() {
    mkdir -p read-only
    chmod 555 read-only
    local user=()
    [ "$(id -u)" != 0 ] || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    expect_status 0 env -i -C read-only PATH=/usr/bin:/bin "${user[@]}" "$1/bin/whyslower" \
        'sleep 0.01' 'sleep 0.03'
    expect_text out '^NEW is .* slower'
    expect_status 0 man -M "$1/share/man" whyslower
    expect_text out 'whyslower compare'
}

test_clone_package_and_source_archive() {
    git clone -q "file://$ROOT" clone
    make -C clone package >log 2>&1 || fail "$(tail log)"
    dpkg-deb -x clone/build/whyslower_*.deb unpacked
    dpkg-deb -f clone/build/whyslower_*.deb Depends >depends
    expect_text depends libgsl
    tar -xf clone/build/whyslower-source.tar.gz
    make -C whyslower install PREFIX="$PWD/prefix" \
        CMAKE_FLAGS='-DCMAKE_C_COMPILER=clang -DWHYSLOWER_WERROR=ON' >log 2>&1 || fail "$(tail -n 30 log)"
    rm -rf clone whyslower
    check_installed "$PWD/unpacked/usr"
    check_installed "$PWD/prefix"
}

test_completions_for_zsh_and_fish() {
    "$ROOT/scripts/need" zsh fish
    "$WHYSLOWER" --completions fish >whyslower.fish
    expect_status 0 fish -N -c 'source whyslower.fish; complete -C "whyslower pgo check --prof"'
    expect_text out '^--profile'
    expect_status 0 fish -N -c 'source whyslower.fish; complete -C "whyslower history "'
    expect_text out '^changes'
    "$WHYSLOWER" --completions zsh >_whyslower
    # shellcheck disable=SC2016
    expect_status 0 zsh -f -c '_arguments() { print -l -- $@ }; words=(whyslower compare x --) CURRENT=4
        f() { source ./_whyslower }; f'
    expect_text out '^--threshold\[.*\]:value: $'
}

run_tests "$@"
