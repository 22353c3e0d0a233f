sources += files(
  'design.c',
  'fingerprint.c',
  'install.c',
  'open.c',
  'params.c',
  'status.c',
  'table.c',
)
