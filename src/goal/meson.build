sources += files(
  'actions.c',
  'activity.c',
  'advice.c',
  'check.c',
  'goal.c',
  'project.c',
  'status.c',
  'verify.c',
  'pointer.c',
)
