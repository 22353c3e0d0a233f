# One g_test program for each name, from test_NAME.c.
unit_tests = [
  'tree',
  'tree_agreement',
  'tree_repositories',
  'ignored_files',
  'worktree',
  'options',
  'pattern',
  'core_properties',
  'search_properties',
  'core_rules',
  'capture',
  'spool',
  'output',
  'test_names',
  'junit',
  'suspect',
  'inline_tests',
  'intake',
  'agent_parts',
  'agents',
  'view_model',
  'forge',
]

foreach name : unit_tests
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: raphael, build_by_default: false),
    env: {'G_TEST_SRCDIR': meson.current_source_dir(), 'G_SLICE': 'always-malloc'},
    protocol: 'tap',
    timeout: 300,
  )
endforeach
