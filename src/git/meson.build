sources += files(
  'commit.c',
  'forge_words.c',
  'git.c',
  'ignore.c',
  'local_files.c',
  'pulled.c',
  'queries.c',
  'repository.c',
)
