sources += files(
  'fingerprint.c',
  'table.c',
)
