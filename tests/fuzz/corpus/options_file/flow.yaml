{check: a, runs: 3, review: off}
