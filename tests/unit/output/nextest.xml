<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="2" errors="0" uuid="57fffee6-54e5-4295-91c5-41862e22a4aa" timestamp="2026-12-29T06:25:02.805+00:00" time="0.052">
    <testsuite name="calc" tests="2" disabled="0" errors="0" failures="1">
        <testcase name="zero" classname="calc" timestamp="2026-12-29T06:25:02.805+00:00" time="0.021">
        </testcase>
        <testcase name="sum" classname="calc" timestamp="2026-12-29T06:25:02.806+00:00" time="0.032">
            <failure message="thread &apos;sum&apos; (10701) panicked at src/lib.rs:3:20" type="test failure with exit code 101">thread &apos;sum&apos; (10701) panicked at src/lib.rs:3:20:
assertion `left == right` failed
  left: -1
 right: 3
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test sum ... FAILED

failures:

failures:
    sum

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.01s

</system-out>
            <system-err>
thread &apos;sum&apos; (10701) panicked at src/lib.rs:3:20:
assertion `left == right` failed
  left: -1
 right: 3
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
    <testsuite name="calc::twice" tests="2" disabled="0" errors="0" failures="1">
        <testcase name="double" classname="calc::twice" timestamp="2026-12-29T06:25:02.827+00:00" time="0.028">
            <failure message="thread &apos;double&apos; (10707) panicked at tests/twice.rs:1:23" type="test failure with exit code 101">thread &apos;double&apos; (10707) panicked at tests/twice.rs:1:23:
assertion `left == right` failed
  left: 0
 right: 4
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test double ... FAILED

failures:

failures:
    double

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;double&apos; (10707) panicked at tests/twice.rs:1:23:
assertion `left == right` failed
  left: 0
 right: 4
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="other" classname="calc::twice" timestamp="2026-12-29T06:25:02.840+00:00" time="0.017">
        </testcase>
    </testsuite>
</testsuites>
