<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="add" time="0.006352" disabled="0" errors="0" tests="3" failures="1" skipped="1" hostname="host">
		<testcase name="keeps zero" time="0.001015" classname="test"/>
		<testcase name="sums" time="0.001515" classname="test" failure="-1 == 3">
			<failure type="testCodeFailure" message="-1 == 3">
Error [ERR_TEST_FAILURE]: -1 == 3
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: -1 == 3
      at TestContext.&lt;anonymous> (/project/test/add.test.js:4:27)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: -1,
    expected: 3,
    operator: '=='
  }
}
			</failure>
		</testcase>
		<testcase name="carries" time="0.000182" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="doubles" time="0.009368" classname="test" failure="0 == 4">
		<failure type="testCodeFailure" message="0 == 4">
Error [ERR_TEST_FAILURE]: 0 == 4
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 0 == 4
      at TestContext.&lt;anonymous> (/project/test/twice.test.js:2:28)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 0,
    expected: 4,
    operator: '=='
  }
}
		</failure>
	</testcase>
	<testcase name="reports no error" time="0.000356" classname="test"/>
	<!-- tests 5 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 933.113493 -->
</testsuites>
