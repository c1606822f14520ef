#!/bin/bash
# The bare command names JIT-compiled methods, with either sampler.
# shellcheck source=../support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

# expect_method NAME OLD NEW
expect_method() {
    for profiler in auto ptrace; do
        succeeds --profile-time 120 --metric cpu --profiler $profiler --export-json result "$2" "$3"
        expect_json "[.causes[].subject | values][0] == \"$1\"" result
    done
}

test_node() {
    cat >work.js <<'END'
function churn(n) { let h = 0; for (let i = 0; i < n; i++) h = (h * h + i) % 32749; return h; }
let sum = 0;
for (let round = 0; round < 20; round++) sum += churn(+process.argv[2]);
END
    expect_method churn 'node work.js 100000' 'node work.js 3000000'
    expect_text out 'NEW: churn \['
    expect_equal "$(echo *)" "err out result work.js"
}

test_hotspot() {
    command -v javac >/dev/null || "$ROOT/scripts/need" default-jdk-headless
    cat >Work.java <<'END'
public class Work {
    static long churn(int n) { long h = 1; for (int i = 0; i < n; i++) h = h * h + i; return h; }
    public static void main(String[] words) {
        long sum = 0;
        for (int round = 0; round < 20; round++) sum += churn(Integer.parseInt(words[0]));
        System.out.println(sum);
    }
}
END
    javac Work.java
    expect_method Work::churn 'java Work 100000' 'java Work 10000000'
}

run_tests "$@"
