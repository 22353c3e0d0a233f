sources += files(
  'catalog.c',
  'completion.c',
  'console.c',
  'help.c',
  'manual.c',
  'mcp.c',
  'mcp_call.c',
  'mcp_tools.c',
  'options.c',
  'reply.c',
  'spool.c',
  'value.c',
)
