<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="5" failures="2" errors="0" time="2.124">
  <testsuite name="add" errors="0" failures="1" skipped="1" timestamp="2026-12-29T06:14:48" time="1.193" tests="3">
    <testcase classname="add keeps zero" name="add keeps zero" time="0.006">
    </testcase>
    <testcase classname="add sums" name="add sums" time="0.015">
      <failure>assert.equal(received, expected)

Expected value to be equal to:
  3
Received:
  -1
    at Object.equal (/project/test/add.test.js:4:27)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="add carries" name="add carries" time="0">
      <skipped/>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="1" skipped="0" timestamp="2026-12-29T06:14:49" time="0.241" tests="2">
    <testcase classname=" doubles" name=" doubles" time="0.009">
      <failure>assert.equal(received, expected)

Expected value to be equal to:
  4
Received:
  0
    at Object.equal (/project/test/twice.test.js:2:28)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" reports no error" name=" reports no error" time="0.004">
    </testcase>
  </testsuite>
</testsuites>