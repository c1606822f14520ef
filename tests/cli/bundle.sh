#!/bin/bash
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

measure() { succeeds compare -r 3 --export-json result.json "$@"; }
contents() { tar -xzOf "$1" >contents; }

# A result with source lines, disassembly and output in it.
save_everything() {
    gcc -O2 -g "$ROOT/examples/diff/rows.c" -o old
    gcc -O2 -g -DNEW "$ROOT/examples/diff/rows.c" -o new
    measure './old 1' './new 1'
    succeeds diff old new --include source,disassembly --export-json code.json
    jq -s '.[0] + {functions: .[1].functions, report: (.[0].report + .[1].report +
           [{block: "verbatim", needs: 4, text: "what it printed"}])}' result.json code.json >full.json
}

test_by_default_nothing_private_goes_in() {
    export API_KEY=inherited-secret OMP_NUM_THREADS=3 JAVA_TOOL_OPTIONS=-Dpassword=inherited-secret
    save_everything
    expect_text full.json 'movsx'
    succeeds bundle full.json -o b.tar.gz
    expect_text out 'does not hold: source lines, disassembly, program output, PGO profiles, binaries'
    expect_text out "whyslower compare --runs 3 './old 1' './new 1'"
    expect_equal "$(tar -tzf b.tar.gz | xargs -n1 basename | xargs)" 'manifest.json result.json report.md'
    contents b.tar.gz
    reject_text contents "movsx|TOLERANCE|what it printed|inherited-secret|$PWD"
    reject_text result.json inherited-secret
    expect_text contents 'OMP_NUM_THREADS=3'
    expect_text contents 'GCC: '

    as_user report b.tar.gz --json >out
    expect_json '(.results[0].times | length) == 3 and .machine.architecture != null'
    expect_json '.functions[] | select(.name == "parse_row").status == "changed"'
}

test_env_values_and_via_hosts_stay_out() {
    measure --env TOKEN=given-secret --via 'env HOST=private-host' true 'sleep 0'
    reject_text result.json 'given-secret|private-host'
    succeeds bundle result.json -o b.tar.gz
    expect_text out 'values are left out: TOKEN'
    expect_text out 'another machine'
}

test_folders_hosts_and_authors_stay_out() {
    mkdir 'al ice' bob && cp /bin/true 'al ice/prog' && cp /bin/true bob/prog
    measure --prepare "true -I$PWD/bob/absent/x.h $(id -un)@$(uname -n) | sed /tmp/d" \
        "'$PWD/al ice/prog' /dev/null" "$PWD/bob/prog $PWD/bob"
    jq '.culprits = [{title: "Mend it (again) (Ann (Private) Author, 2024-01-31)"}] | .hosts = ["far.example"]
        | .notes += ["It ran on far.example."]' result.json >more.json
    succeeds bundle more.json -o b.tar.gz
    contents b.tar.gz
    reject_text contents "$SCRATCH|ice/|bob|absent|Author|far.example|$(id -un)@|@$(uname -n | grep -v ^localhost || echo none)"
    succeeds report b.tar.gz --json
    expect_json '[.results[].command | gsub("[0-9]"; "")] == ["\u0027/FOLDER/prog\u0027 /dev/null", "/FOLDER/prog /FOLDER"]
                 and .culprits[0].title == "Mend it (again) (2024-01-31)"'
    expect_text out 'sed /tmp/d'
    fails_with 1 bundle --replay --yes b.tar.gz
    expect_text err "sender's folders"
}

test_include_adds_what_is_named() {
    save_everything
    mkdir -p 'pro file/sub'
    echo counts >'pro file/sub/zé.gcda'
    echo 'secret source' >'pro file/a.c'
    succeeds bundle full.json -o b.tar.gz --include disassembly,binaries,profiles --profile 'pro file'
    tar -xzf b.tar.gz
    cmp new whyslower-bundle/binaries/NEW/new
    cmp 'pro file/sub/zé.gcda' whyslower-bundle/profiles/sub/zé.gcda
    contents b.tar.gz
    expect_text whyslower-bundle/result.json movsx
    reject_text whyslower-bundle/result.json 'TOLERANCE|what it printed'
    reject_text contents 'secret source'
    succeeds report b.tar.gz
    expect_text out movsx

    # Without code in the result, it comes from the measured files, while they are unchanged.
    succeeds bundle full.json -o plain.tar.gz
    jq '.report |= map(select(.block != "side-by-side"))' full.json >bare.json
    succeeds bundle bare.json -o b.tar.gz --include disassembly
    contents b.tar.gz
    expect_text contents movsx
    cp old new
    fails_with 1 bundle bare.json -o c.tar.gz --include binaries
    expect_text err 'new has changed since it was measured'
    [ ! -e c.tar.gz ]
}

test_command_lines_can_be_dropped() {
    measure --prepare 'true prepare-secret' -L key parameter-secret 'true --token=first-secret {key}' 'true "s3 cr"'
    succeeds bundle result.json -o b.tar.gz
    expect_text out 'prepare-secret.*first-secret'
    succeeds bundle result.json -o b.tar.gz --no-commands
    contents b.tar.gz
    reject_text contents 'secret|s3 cr'
    succeeds report b.tar.gz --json
    expect_json '[.results[].command] == ["command 1", "command 2"] and .comparisons[0].metric == "wall"'
    fails_with 1 bundle --replay --yes b.tar.gz
    expect_text err 'no recipe'
}

test_two_bundles() {
    measure true 'sleep 0'
    # make_as NAME CPU COMPILER VERDICT LOW HIGH
    make_as() {
        jq --arg cpu "$2" --arg cc "$3" --arg word "$4" --argjson low "$5" --argjson high "$6" \
            '.machine.cpu = $cpu | .programs[0].toolchain = $cc |
             .comparisons[0] += {verdict: $word, low: $low, high: $high, ratio: (($low + $high) / 2)}' result.json >r.json
        succeeds bundle r.json -o "$1.tar.gz"
    }
    make_as a Zen gcc-12 slower 1.04 1.06
    make_as b Lake gcc-14 same 0.99 1.01
    make_as c Zen gcc-12 inconclusive 0.9 1.2
    succeeds report a.tar.gz b.tar.gz
    expect_text out 'verdicts differ: slower in a.tar.gz, same in b.tar.gz\.$'
    expect_text out 'cpu +Zen +Lake'
    expect_text out 'OLD toolchain +gcc-12 +gcc-14'
    reject_text out kernel
    succeeds report a.tar.gz r.json
    expect_text out 'intervals overlap'
    fails_with 3 report a.tar.gz a.tar.gz --json --fail-if slower
    expect_json '.differences == []'
}

test_replay_needs_a_yes() {
    measure --prepare 'touch ran' true 'sleep 0'
    succeeds bundle result.json -o b.tar.gz
    rm ran
    echo yes | fails_with 1 bundle --replay b.tar.gz
    expect_text err "--prepare 'touch ran'"
    # shellcheck disable=SC2317 # expect_status calls it
    typed() { echo "$1" | script -qec "'$WHYSLOWER' bundle --replay b.tar.gz" /dev/null; }
    expect_status 1 typed y
    [ ! -e ran ]
    expect_status 0 typed yes
    rm ran
    succeeds bundle --replay --yes --json b.tar.gz
    expect_json '.results[1].command == "sleep 0" and (.results[0].times | length) == 3'
    rm ran

    for change in '.options += ["--export-csv", "ran"]' '.options += ["--via", "touch ran"]' \
        '.operands[0] = "touch ran \r true"' '.command = "bundle"' '.command = "" | .options = ["history"]'; do
        jq ".recipe |= ($change)" result.json >odd.json
        fails_with 1 bundle --replay --yes odd.json
        expect_text err 'is refused'
    done
    [ ! -e ran ]
}

test_bad_archives_are_refused() {
    measure true 'sleep 0'
    succeeds bundle result.json -o good.tar.gz
    head -c 600 good.tar.gz >short.tar.gz
    echo text >text.tar.gz
    python3 - <<'END'
import gzip, json, tarfile
good = tarfile.open("good.tar.gz")
members = [(each, good.extractfile(each).read()) for each in good]

def entry(name, data=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(data)
    for key, value in fields.items():
        setattr(info, key, value)
    return info, data

def write(name, entries):
    blocks = (info.tobuf(tarfile.GNU_FORMAT) + data + bytes(-len(data) % 512) for info, data in entries)
    open(name + ".tar.gz", "wb").write(gzip.compress(b"".join(blocks) + bytes(1024)))

def listing(**changes):
    return entry(members[0][0].name, json.dumps(json.loads(members[0][1]) | changes).encode())

write("escaping", members + [entry("whyslower-bundle/../../escaped")])
write("absolute", [entry("/escaped")] + members)
write("symlink", members + [entry("whyslower-bundle/l", type=tarfile.SYMTYPE, linkname="/etc")])
write("hardlink", members + [entry("whyslower-bundle/l", type=tarfile.LNKTYPE, linkname="other")])
write("huge", members[:1] + [entry(members[1][0].name, size=1 << 40)])
write("listed", [listing(files=[{"name": "result.json", "size": 1 << 40}])])
write("flipped", [members[0], (members[1][0], members[1][1].replace(b"wall", b"wail")), members[2]])
write("missing", members[:2])
write("newer", [listing(bundle=2)])
END
    while read -r name message; do
        fails_with 1 report "$name.tar.gz"
        expect_text err "$name.tar.gz.*$message"
    done <<'END'
short damaged
text no tar archive
escaping no file inside
absolute no file inside
symlink is a link
hardlink is a link
huge not what the manifest lists
listed larger than the limit
flipped checksum
missing report.md is missing
newer newer whyslower
END
}

test_bad_requests() {
    measure true 'sleep 0'
    fails_with 2 bundle result.json
    fails_with 2 bundle result.json -o ./result.json
    fails_with 1 bundle result.json -o /dev/full
    echo '{"results": [], "host": "mine"}' >foreign.json
    fails_with 1 bundle foreign.json -o b.tar.gz
    expect_text err 'not a result that whyslower saved'
}

test_failed_commands_of_a_suite_are_shown_and_dropped() {
    printf '%s\n' '[a]' 'run = false {side} --token=run-secret' \
        '[b]' 'run = true {side}' 'prepare = false prepare-secret' >whyslower.ini
    fails_with 1 suite 1 2 -r 2 --export-json result.json
    succeeds bundle result.json -o b.tar.gz
    expect_text out 'run-secret'
    expect_text out 'prepare-secret'
    succeeds bundle result.json -o b.tar.gz --no-commands
    contents b.tar.gz
    expect_text contents 'could not be measured'
    reject_text contents secret
}

run_tests "$@"
