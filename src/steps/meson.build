sources += files(
  'attach.c',
  'baseline.c',
  'call.c',
  'commits.c',
  'list_steps.c',
  'plan.c',
  'proofs.c',
  'prune.c',
  'recover.c',
  'settle.c',
  'start.c',
  'user_commands.c',
)
