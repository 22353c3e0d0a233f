sources += files(
  'audit.c',
  'journal.c',
  'logs.c',
  'migration.c',
  'store.c',
)
