<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="6"
	failures="2"
	disabled="1"
	skipped="1"
	hostname="host"
	time="0"
	timestamp="2026-12-29T06:14:29"
	>
	<testcase name="adds_0" classname="adds_0" time="0.00527494" status="run">
		<properties/>
		<system-out>1..1
ok 1 adds 0
</system-out>
	</testcase>
	<testcase name="adds_1" classname="adds_1" time="0.0402144" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>1..1
not ok 1 adds 1
</system-out>
	</testcase>
	<testcase name="adds_2" classname="adds_2" time="0.00865443" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>1..1
not ok 1 adds 2
</system-out>
	</testcase>
	<testcase name="adds_8" classname="adds_8" time="0" status="disabled">
		<properties/>
		<system-out>Disabled</system-out>
	</testcase>
	<testcase name="adds_9" classname="adds_9" time="0.0241414" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<properties/>
		<system-out>1..1
not ok 1 adds 9
</system-out>
	</testcase>
	<testcase name="other" classname="other" time="0.0136094" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
</testsuite>
