sources += files(
  'batch.c',
  'batch_goal.c',
  'batch_view.c',
  'manifests.c',
  'on_kubernetes.c',
  'on_this_machine.c',
  'pod_log.c',
  'schedule.c',
)
