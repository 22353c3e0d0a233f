# A job for each goal. Copy this to .github/workflows/goals.yml. It needs the variable RAPHAEL_DEB_URL
# (where you keep the package from scripts/package) and the secret ANTHROPIC_API_KEY.
name: Goals

on: workflow_dispatch

permissions:
  contents: read

jobs:
  goal:
    runs-on: ubuntu-24.04
    timeout-minutes: 150 # above each contract's max_minutes, so that a goal ends with an outcome
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        goal: [fix-parser, raise-coverage] # the contracts in goals/
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false # the agent can read the checkout

      - name: Install raphael and the agent
        env:
          RAPHAEL_DEB_URL: ${{ vars.RAPHAEL_DEB_URL }}
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/raphael.deb" "$RAPHAEL_DEB_URL"
          sudo apt-get install --yes "$RUNNER_TEMP/raphael.deb"
          npm install --global @anthropic-ai/claude-code

      # Install the project's own dependencies here.

      - name: Run the goal
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GOAL: ${{ matrix.goal }}
        run: exec raphael run --contract "goals/$GOAL.json" --agent claude

      - name: Report
        if: always()
        run: /usr/share/raphael/deploy/github-report.sh "$RUNNER_TEMP/result"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.goal }}
          path: ${{ runner.temp }}/result
