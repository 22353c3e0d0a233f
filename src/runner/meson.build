sources += files(
  'design_plan.c',
  'jobs.c',
  'role_calls.c',
  'runner.c',
  'runner_setup.c',
  'worker.c',
)
