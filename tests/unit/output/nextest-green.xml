<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="1" failures="0" errors="0" uuid="d91c8570-2a95-45f0-8ad2-d6d38681f2bb" timestamp="2026-12-29T06:25:05.765+00:00" time="0.049">
    <testsuite name="calc" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="second_time" classname="calc" timestamp="2026-12-29T06:25:05.793+00:00" time="0.021">
            <flakyFailure timestamp="2026-12-29T06:25:05.770+00:00" time="0.021" message="thread &apos;second_time&apos; (11214) panicked at src/lib.rs:1:57" type="test failure with exit code 101">thread &apos;second_time&apos; (11214) panicked at src/lib.rs:1:57:
called `Result::unwrap_err()` on an `Ok` value: ()
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test second_time ... FAILED

failures:

failures:
    second_time

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;second_time&apos; (11214) panicked at src/lib.rs:1:57:
called `Result::unwrap_err()` on an `Ok` value: ()
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
</testsuites>
