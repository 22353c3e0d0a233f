sources += files(
  'capture.c',
  'error_class.c',
  'failing_part.c',
  'junit.c',
  'metric.c',
  'name_list.c',
  'reading.c',
  'reporters.c',
  'secrets.c',
  'shape.c',
)
