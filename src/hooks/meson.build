sources += files(
  'guard.c',
  'hook.c',
  'hook_event.c',
  'shell_calls.c',
  'stop.c',
  'stop_answer.c',
  'turns.c',
)
