<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/project/tests" tests="5" assertions="2" errors="2" warnings="0" failures="1" skipped="1" time="0.049235">
    <testsuite name="AddTest" file="/project/tests/AddTest.php" tests="5" assertions="2" errors="2" warnings="0" failures="1" skipped="1" time="0.049235">
      <testcase name="testZero" class="AddTest" classname="AddTest" file="/project/tests/AddTest.php" line="3" assertions="1" time="0.034930"/>
      <testsuite name="AddTest::testSum" tests="1" assertions="1" errors="0" warnings="0" failures="1" skipped="0" time="0.005279">
        <testcase name="testSum with data set #0" class="AddTest" classname="AddTest" file="/project/tests/AddTest.php" line="6" assertions="1" time="0.005279">
          <failure type="PHPUnit\Framework\ExpectationFailedException">AddTest::testSum with data set #0 (2, 3)
Failed asserting that -1 is identical to 3.

/project/tests/AddTest.php:6</failure>
        </testcase>
      </testsuite>
      <testcase name="testDivides" class="AddTest" classname="AddTest" file="/project/tests/AddTest.php" line="7" assertions="0" time="0.004174">
        <error type="DivisionByZeroError">AddTest::testDivides
DivisionByZeroError: Division by zero

/project/tests/AddTest.php:7</error>
      </testcase>
      <testcase name="testRisky" class="AddTest" classname="AddTest" file="/project/tests/AddTest.php" line="8" assertions="0" time="0.000081">
        <error type="PHPUnit\Framework\RiskyTestError">AddTest::testRisky
This test did not perform any assertions

/project/tests/AddTest.php:8</error>
      </testcase>
      <testcase name="testCarry" class="AddTest" classname="AddTest" file="/project/tests/AddTest.php" line="9" assertions="0" time="0.004772">
        <skipped/>
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>
