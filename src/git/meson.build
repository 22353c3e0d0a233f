sources += files(
  'git.c',
  'ignore.c',
  'repository.c',
)
