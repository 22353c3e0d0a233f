sources += files(
  'checks.c',
  'compose.c',
  'detect.c',
  'from.c',
  'frozen.c',
  'intake.c',
  'override.c',
  'paths.c',
  'planned_contract.c',
  'prd.c',
  'request.c',
  'scripts.c',
)
