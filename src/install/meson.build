sources += files(
  'doctor.c',
  'install.c',
  'install_assets.c',
  'install_claude.c',
  'install_codex.c',
  'install_dsh.c',
  'install_manifest.c',
  'install_plan.c',
  'install_settings.c',
  'json_edit.c',
  'toml.c',
  'toml_edit.c',
)
