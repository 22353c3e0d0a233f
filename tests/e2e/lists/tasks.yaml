name: Tide tables
tasks:
  - id: 1.1
    title: Read the harbour's feed
    completed: true
  - id: 1.10
    title: Draw the week
    depends_on: [1.2]
    completed: false
  - id: 1.2
    title: Convert to local time
    description: |
      Summer time begins on a Sunday.
      Keep UTC in the store.
    acceptance_criteria:
      - "High water at 02:30 on that Sunday: shown once"
    completed: no
