<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="carries" time="0.011305" classname="test" failure="no">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="no">
Error [ERR_TEST_FAILURE]: no
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: no
      at TestContext.&lt;anonymous> (/project/green.test.js:2:47)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8)
}
		</failure>
	</testcase>
	<testcase name="inner run" time="0.018356" classname="test"/>
	<!-- tests 2 -->
	<!-- suites 0 -->
	<!-- pass 1 -->
	<!-- fail 0 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 1 -->
	<!-- duration_ms 632.384741 -->
</testsuites>
