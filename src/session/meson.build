sources += files(
  'host_session.c',
  'interactive.c',
  'interactive_claude.c',
  'interactive_codex.c',
  'news.c',
  'omx.c',
  'screen.c',
  'staffing.c',
  'tmux.c',
  'watcher.c',
)
