#!/bin/sh
# kubernetes-start.sh REPOSITORY FOLDER RUN-OPTION...: runs a goal in a clone that outlives the pod.
# The first pod clones. A later one finds the work and the state there, and the same command resumes.
set -eu
repository=${1:?usage: kubernetes-start.sh REPOSITORY FOLDER RUN-OPTION...}
project=${2:?give the folder for the clone, on the volume}
shift 2

if [ ! -e "$project" ]; then
	# Under another name until it is whole, since the pod can be evicted during the clone. A failure is
	# exit 1, which the Job retries.
	rm -rf "$project.cloning"
	git clone --quiet --recurse-submodules -- "$repository" "$project.cloning" || exit 1
	mv "$project.cloning" "$project"
fi
cd "$project"
exec raphael run "$@"
