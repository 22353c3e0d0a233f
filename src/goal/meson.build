sources += files(
  'actions.c',
  'activity.c',
  'advice.c',
  'check.c',
  'edit_rule.c',
  'goal.c',
  'lookup.c',
  'pointer.c',
  'project.c',
  'status.c',
  'verify.c',
  'workspace.c',
)
