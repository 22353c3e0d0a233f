#!/bin/sh
# github-report.sh FOLDER: makes the Markdown report of the project's goal the job's summary, and leaves
# the full report, the status and the goal's changes in FOLDER.
set -eu
folder=${1:?usage: github-report.sh FOLDER}
summary=${GITHUB_STEP_SUMMARY:?it names the summary file, and GitHub Actions sets it}

mkdir -p "$folder"
if ! raphael status --json >"$folder/status.json"; then
	echo "There is no goal to report on. The job's log says why." >>"$summary"
	exit 0 # a pull request with no new feedback needs none
fi
raphael report --format markdown -o "$folder/report.md"
cat "$folder/report.md" >>"$summary"
raphael report -o "$folder/report.html"
raphael report -o "$folder/changes.patch"
