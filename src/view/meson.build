sources += files(
  'blocks.c',
  'digest.c',
  'history.c',
  'hud.c',
  'patch.c',
  'pen.c',
  'remarks.c',
  'summary.c',
  'terminal.c',
  'timeline.c',
)
