x-shared: &shared
  max-tokens: 5
<<: *shared
prohibit: docs
