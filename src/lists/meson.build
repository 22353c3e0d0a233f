sources += files(
  'input.c',
  'list.c',
  'list_data.c',
  'list_markdown.c',
  'list_order.c',
  'markdown.c',
  'words.c',
  'yaml_document.c',
)
