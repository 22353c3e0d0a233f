sources += files(
  'assets.c',
  'child.c',
  'clock.c',
  'error.c',
  'file.c',
  'hash.c',
  'json.c',
  'path.c',
  'platform.c',
  'record.c',
  'signals.c',
  'text.c',
)
