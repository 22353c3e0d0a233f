sources += files(
  'commit.c',
  'git.c',
  'ignore.c',
  'local_files.c',
  'queries.c',
  'repository.c',
)
