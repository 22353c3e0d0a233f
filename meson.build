project(
  'raphael',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.63',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release', 'prefer_static=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_DARWIN_C_SOURCE',
  '-DRAPHAEL_VERSION="@0@"'.format(meson.project_version()),
  '-Wconversion',
  '-Wshadow',
  '-Wno-missing-field-initializers',
  '-ffunction-sections',
  '-fdata-sections',
  language: 'c',
)
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,--gc-sections'), language: 'c')

# Linked statically, with libc alone dynamic: it halves the start-up time that every hook pays.
libraries = [
  dependency('glib-2.0', version: '>=2.68', include_type: 'system'),
  dependency('jansson', include_type: 'system'),
  dependency('nettle', include_type: 'system'),
  dependency('yaml-0.1', include_type: 'system'),
  dependency('libcmark-gfm', include_type: 'system'),
  dependency('threads'),
]

# The depfile lists every folder and file that was embedded, so a new asset needs no line here.
sources = [
  custom_target(
    'assets',
    output: 'assets.c',
    depfile: 'assets.d',
    command: [find_program('scripts/lib/embed.py'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'],
  ),
]

# A folder includes only those before it.
foreach folder : [
  'base',
  'output',
  'contract',
  'suspect',
  'state',
  'core',
  'store',
  'git',
  'scan',
  'tree',
  'lists',
  'goal',
  'intake',
  'agents',
  'prompt',
  'steps',
  'install',
  'runner',
  'hooks',
  'session',
  'view',
  'forge',
  'batch',
  'commands',
  'front',
]
  subdir('src' / folder)
endforeach

includes = include_directories('src')
raphael = declare_dependency(
  link_with: static_library('raphael', sources, include_directories: includes, dependencies: libraries),
  include_directories: includes,
  dependencies: libraries,
)

program = executable('raphael', 'src/front/main.c', dependencies: raphael, install: true)

subdir('packaging')
subdir('tests/unit')
subdir('tests/fuzz')
