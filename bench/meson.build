plain_glpk_dep = declare_dependency(
  link_with: static_library(
    'plain_glpk',
    ['peers/flat_program.cpp', 'peers/plain_glpk.cpp'],
    dependencies: [internal_dep, glpk_dep],
  ),
  dependencies: glpk_dep,
)

configure_file(
  input: 'peers/peers_script.h.in',
  output: 'peers_script.h',
  configuration: {'SCRIPT': import('fs').read('peers/peers.py')},
)

# The code that is timed is optimised as much as the library is.
timed = static_library(
  'timed',
  ['peers/race.cpp', 'studies/caches.cpp', 'studies/compare.cpp'],
  dependencies: [internal_dep, plain_glpk_dep],
)

bench_program = executable(
  'amortix-bench',
  [
    'main.cpp',
    'peers/flat_stream.cpp',
    'peers/python_peers.cpp',
    'report/plots.cpp',
    'report/present_json.cpp',
    'report/present_race.cpp',
    'report/present_study.cpp',
    'report/report.cpp',
    'studies/learn.cpp',
    'studies/scaling.cpp',
    'workloads/generate.cpp',
    'workloads/gold.cpp',
    'workloads/models.cpp',
    'workloads/neural.cpp',
    'workloads/rules.cpp',
    'workloads/scenarios.cpp',
    'workloads/synthetic.cpp',
    'workloads/workload.cpp',
    '../apps/cli/paths.cpp',
  ],
  link_with: timed,
  dependencies: [program_dep, plain_glpk_dep],
  override_options: quick_to_compile,
  install: true,
)
