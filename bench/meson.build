plain_glpk_dep = declare_dependency(
  link_with: static_library('plain_glpk', ['flat_program.cpp', 'plain_glpk.cpp'], dependencies: [internal_dep, glpk_dep]),
  dependencies: glpk_dep,
)

configure_file(
  input: 'peers_script.h.in',
  output: 'peers_script.h',
  configuration: {'SCRIPT': import('fs').read('peers.py')},
)

bench_program = executable(
  'amortix-bench',
  [
    'caches.cpp',
    'compare.cpp',
    'flat_stream.cpp',
    'generate.cpp',
    'gold.cpp',
    'learn.cpp',
    'main.cpp',
    'neural.cpp',
    'peers.cpp',
    'plots.cpp',
    'present_json.cpp',
    'present_race.cpp',
    'present_study.cpp',
    'python_peers.cpp',
    'report.cpp',
    'scaling.cpp',
    'scenarios.cpp',
    'synthetic.cpp',
    'workload.cpp',
    '../apps/cli/paths.cpp',
  ],
  dependencies: [program_dep, plain_glpk_dep, json_dep],
  install: true,
)
