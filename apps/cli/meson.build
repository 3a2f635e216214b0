amortix_program = executable(
  'amortix',
  ['cache.cpp', 'file_lock.cpp', 'learning.cpp', 'main.cpp', 'one_problem.cpp', 'paths.cpp', 'problems.cpp', 'solve.cpp'],
  dependencies: [program_dep],
  override_options: quick_to_compile,
  install: true,
)
