sources += files(
  'commit.c',
  'git.c',
  'history.c',
  'ignore.c',
  'repository.c',
)
