sources += files(
  'actions.c',
  'activity.c',
  'advice.c',
  'check.c',
  'goal.c',
  'pointer.c',
  'project.c',
  'status.c',
  'verify.c',
  'workspace.c',
)
