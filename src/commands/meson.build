sources += files(
  'fingerprint.c',
  'install.c',
  'table.c',
)
