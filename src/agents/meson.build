sources += files(
  'agent.c',
  'call.c',
  'claude.c',
  'codex.c',
  'command.c',
  'launch.c',
  'lines.c',
  'message.c',
  'opencode.c',
  'report.c',
  'usage.c',
)
