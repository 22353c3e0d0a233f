sources += files(
  'audit.c',
  'journal.c',
  'logs.c',
  'store.c',
)
