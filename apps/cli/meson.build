amortix_program = executable(
  'amortix',
  ['cache.cpp', 'export.cpp', 'main.cpp', 'paths.cpp', 'solve.cpp'],
  dependencies: [program_dep],
  install: true,
)
