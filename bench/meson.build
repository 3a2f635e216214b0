plain_glpk_dep = declare_dependency(
  link_with: static_library('plain_glpk', 'plain_glpk.cpp', dependencies: [internal_dep, glpk_dep]),
  dependencies: glpk_dep,
)

bench_program = executable(
  'amortix-bench',
  ['caches.cpp', 'generate.cpp', 'main.cpp', 'peers.cpp', 'workload.cpp'],
  dependencies: [program_dep, plain_glpk_dep, json_dep],
  install: true,
)
