# shellcheck shell=sh
# What `--via` feeds to the far shell, after a line that sets $size to the launcher's size.
# It is one compound command, so the shell has read all of it before the launcher's bytes follow.
{
    say() { printf '\nwhyslower-via %s %s\n' "$1" "$2"; }
    refuse() { say error "$1"; exit 1; }
    [ ! -t 0 ] || refuse "it runs in a terminal, which garbles data; leave out -t or --pty"

    # Disks come before memory file systems, whose files cannot be given fresh pages.
    folder=
    for base in "${TMPDIR:-}" /var/tmp /tmp "${HOME:-}" /dev/shm; do
        case $base in '' | [!/]* | *[!A-Za-z0-9/._-]*) continue ;; esac
        folder=$(mktemp -d "$base/whyslower-XXXXXX" 2>/dev/null) || continue
        echo '#!/bin/sh' 2>/dev/null >"$folder/launcher" && chmod 700 "$folder/launcher" &&
            "$folder/launcher" 2>/dev/null && break
        rm -rf "$folder"
        folder=
    done
    [ -n "$folder" ] || refuse "no folder there can hold a program; set TMPDIR there to one that can"
    trap 'chmod -R u+rwx "$folder"; rm -rf "$folder"' EXIT
    trap 'exit 1' HUP PIPE TERM

    say system "$(uname -s)"
    say architecture "$(uname -m)"
    say kernel "$(uname -r)"
    say cpu "$(sed -n '/^model name/{s/[^:]*: *//p;q;}' /proc/cpuinfo 2>/dev/null)"
    say cpus "$(getconf _NPROCESSORS_ONLN 2>/dev/null)"
    say folder "$folder"
    say ready ""
    head -c "${size:?}" >"$folder/launcher"
    [ "$(wc -c <"$folder/launcher")" -eq "$size" ] || refuse "cannot write to $folder there"
    say started ""
    "$folder/launcher" 5 6 5<&0 6>&1 </dev/null >&2
    exit
}
