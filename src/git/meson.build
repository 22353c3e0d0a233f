sources += files(
  'commit.c',
  'git.c',
  'history.c',
  'ignore.c',
  'local_files.c',
  'repository.c',
)
