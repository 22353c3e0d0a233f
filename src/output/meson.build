sources += files(
  'capture.c',
  'error_class.c',
  'failing_part.c',
  'metric.c',
  'reading.c',
  'reporters.c',
  'secrets.c',
  'shape.c',
)
