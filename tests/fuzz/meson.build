targets = files('acp.c', 'agent.c', 'contract.c', 'hook.c', 'list.c', 'mcp.c', 'options_file.c', 'output.c', 'remote.c', 'settings.c', 'store.c', 'target.c')

test(
  'fuzz_corpus',
  executable('replay', 'replay.c', targets, dependencies: raphael, build_by_default: false),
  env: {'G_TEST_SRCDIR': meson.current_source_dir(), 'G_SLICE': 'always-malloc'},
  protocol: 'tap',
  timeout: 300,
)

# Only scripts/fuzz asks for this one, with clang.
executable('fuzz', 'libfuzzer.c', targets, dependencies: raphael, link_args: '-fsanitize=fuzzer', build_by_default: false)
