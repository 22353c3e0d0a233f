sources += files(
  'contract.c',
  'contract_links.c',
  'contract_shape.c',
  'contract_warnings.c',
  'faults.c',
)
