# From an issue to a pull request. Copy this to .github/workflows/raphael.yml. It needs the variable RAPHAEL_DEB_URL
# (where you keep the package from scripts/package), the secret ANTHROPIC_API_KEY, and the repository's setting that
# allows GitHub Actions to create pull requests.
name: Raphael

on:
  issues:
    types: [labeled]
  workflow_dispatch:
    inputs:
      issue:
        description: The number of an issue, or of a pull request whose feedback is to be answered
        required: true

permissions:
  checks: read
  contents: write
  issues: read
  pull-requests: write
  statuses: write

jobs:
  goal:
    if: github.event_name == 'workflow_dispatch' || github.event.label.name == 'agent-ready'
    runs-on: ubuntu-24.04
    concurrency: raphael-${{ inputs.issue || github.event.issue.number }}
    timeout-minutes: 150
    steps:
      # First, so that the installs count too. What is left of the job's time is for the push and the report.
      - name: Set the deadline
        run: echo "DEADLINE=$(date --utc --date '130 minutes' +%FT%TZ)" >>"$GITHUB_ENV"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # to merge a base that has moved
          persist-credentials: false # the agent can read the checkout

      - name: Install raphael and the agent
        env:
          RAPHAEL_DEB_URL: ${{ vars.RAPHAEL_DEB_URL }}
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/raphael.deb" "$RAPHAEL_DEB_URL"
          sudo apt-get install --yes "$RUNNER_TEMP/raphael.deb"
          npm install --global @anthropic-ai/claude-code

      # Install the project's own tools here. Its dependencies come from its lockfile, its checks from raphael.yaml.

      # This helper answers only a git that has the token in its environment, and the agent's has not.
      - name: Set up git
        run: |
          git config --global credential.helper '!gh auth git-credential'
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'

      - name: Run the goal
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
          ISSUE: ${{ inputs.issue || github.event.issue.number }}
        run: exec raphael run --issue "$ISSUE" --pr --deadline "$DEADLINE" --max-cost 10 --agent claude

      - name: Report
        if: always()
        run: /usr/share/raphael/deploy/github-report.sh "$RUNNER_TEMP/result"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: result
          path: ${{ runner.temp }}/result
