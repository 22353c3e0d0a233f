sources += files(
  'code_diff.c',
  'inline_tests.c',
  'package_scripts.c',
  'suspect.c',
)
