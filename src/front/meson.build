sources += files(
  'catalog.c',
  'console.c',
  'help.c',
  'options.c',
  'reply.c',
  'value.c',
)
