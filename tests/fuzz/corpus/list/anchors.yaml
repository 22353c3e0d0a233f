tasks:
  - &a {id: 1, title: First, priority: high, done: no}
  - <<: *a
    id: 2
    depends_on: [1]
    description: |
      Two
      lines
