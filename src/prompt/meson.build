sources += files(
  'list_parts.c',
  'parts.c',
  'prompt_gates.c',
  'prompt_planner.c',
  'prompt_session.c',
  'prompt_worker.c',
  'recall.c',
  'undone_work.c',
)
