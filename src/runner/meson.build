sources += files(
  'design_plan.c',
  'jobs.c',
  'role_calls.c',
  'round_workers.c',
  'runner.c',
  'runner_setup.c',
  'slots.c',
  'total_file.c',
  'worker.c',
)
