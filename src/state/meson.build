sources += files(
  'apply.c',
  'apply_agents.c',
  'apply_checks.c',
  'apply_search.c',
  'apply_tasks.c',
  'event.c',
  'round_state.c',
  'run_options.c',
  'state.c',
  'state_queries.c',
)
