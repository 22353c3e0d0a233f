# What `meson install` puts beside the program. scripts/package wraps the same files.
data = get_option('datadir')

# The program writes these itself, from its command table.
if meson.can_run_host_binaries()
  foreach name, recipe : {
    'raphael.1': [['manual'], get_option('mandir') / 'man1'],
    'raphael': [['completion', 'bash'], data / 'bash-completion/completions'],
    '_raphael': [['completion', 'zsh'], data / 'zsh/site-functions'],
    'raphael.fish': [['completion', 'fish'], data / 'fish/vendor_completions.d'],
  }
    custom_target(
      'generate ' + name,
      output: name,
      command: [program, recipe[0]],
      capture: true,
      install: true,
      install_dir: recipe[1],
    )
  endforeach
endif

install_subdir('../skills', install_dir: data / 'raphael')
install_subdir('../deploy', install_dir: data / 'raphael')
install_data('../LICENSE', install_dir: data / 'doc/raphael')
