sources += files(
  'api_reply.c',
  'feedback.c',
  'forge.c',
  'issue.c',
  'lockfile.c',
  'proposal.c',
  'proposal_worktree.c',
  'publish.c',
  'pull_body.c',
  'quoting.c',
  'remote.c',
  'tokens.c',
)
