sources += files(
  'blocks.c',
  'digest.c',
  'patch.c',
  'pen.c',
  'remarks.c',
  'summary.c',
)
