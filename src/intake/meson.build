sources += files(
  'checks.c',
  'compose.c',
  'detect.c',
  'from.c',
  'frozen.c',
  'limits.c',
  'paths.c',
  'plan_merge.c',
  'planned_contract.c',
  'prd.c',
  'request.c',
  'scripts.c',
)
