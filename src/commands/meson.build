sources += files(
  'fingerprint.c',
  'install.c',
  'open.c',
  'status.c',
  'table.c',
)
