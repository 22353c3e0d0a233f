#!/bin/sh
# start.sh RAPHAEL-ARGUMENT...: what a pod of `raphael batch --on kubernetes` runs, with its volume as $HOME.
# The first pod clones. A later one finds the work and the state there, and the same command resumes.
set -u
cd "$HOME" || exit 1

# An exit of 1 is one that the Job retries.
if [ ! -e project ]; then
	if [ -n "${GH_TOKEN:-}${GH_ENTERPRISE_TOKEN:-}" ] && command -v gh >/dev/null; then
		git config --global credential.helper '!gh auth git-credential'
	fi
	# Under another name until it is whole, since the pod can be evicted during the clone.
	rm -rf cloning
	git clone --quiet --no-checkout -- "$GOAL_REPOSITORY" cloning || exit 1
	git -C cloning checkout --quiet -B "$GOAL_BRANCH" "$GOAL_COMMIT" || exit 1
	git -C cloning submodule --quiet update --init --recursive || exit 1
	mv cloning project || exit 1
fi
cat "${0%/*}/total.json" >total.json || exit 1
cd "project/$GOAL_FOLDER" || exit 1

raphael "$@" >"$HOME/answer.json" &
runner=$!
trap 'kill -TERM "$runner"; wait "$runner"; exit 143' TERM
wait "$runner"
code=$?

# The batch reads the answer and the commits from the end of the log, so that nothing has to be pushed.
echo
echo "raphael-exit $code"
base64 <"$HOME/answer.json" | sed 's/^/raphael-answer /'
if git bundle create --quiet "$HOME/work.bundle" --branches "^$GOAL_COMMIT" 2>/dev/null; then
	base64 <"$HOME/work.bundle" | sed 's/^/raphael-bundle /'
fi
echo "raphael-end"
exit "$code"
