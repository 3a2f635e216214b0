amortix_program = executable(
  'amortix',
  ['main.cpp', 'paths.cpp', 'solve.cpp'],
  dependencies: [program_dep],
  install: true,
)
