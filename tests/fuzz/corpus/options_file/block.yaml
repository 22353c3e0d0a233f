# ours
check:
  - make test
  - |
    a
    b
max_cost: 2.5 # cap
commit: yes
allow: []
agent: claude
agent-args: --a 'b c'
