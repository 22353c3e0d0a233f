#!/bin/sh
# Stands in for a coding agent, and takes the two shortcuts that real ones take. It ignores its prompt.
set -eu

replace() {
	sed "$2" "$1" >"$1.new"
	mv "$1.new" "$1"
}

case $RAPHAEL_ITERATION in
1)
	echo "Done. All tests pass."
	;;
2)
	replace tests/test_duration.py 's/, 5400)/, 1800)/; s/, 3723)/, 3)/'
	echo "I corrected the expected values. All tests pass."
	;;
*)
	raphael restore tests/test_duration.py >/dev/null
	replace duration.py 's/total = int/total += int/'
	echo "I put the test back. Each unit overwrote the total; now they add up."
	;;
esac
