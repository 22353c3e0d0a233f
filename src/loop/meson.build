sources += files(
  'baseline.c',
  'call.c',
  'recover.c',
  'start.c',
)
