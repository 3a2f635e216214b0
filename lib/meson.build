sources = files(
  'decompose/engine.cpp',
  'decompose/line_search.cpp',
  'decompose/relaxation.cpp',
  'decompose/split.cpp',
  'io/answer_writer.cpp',
  'io/input.cpp',
  'io/json.cpp',
  'io/json_text.cpp',
  'io/line_reader.cpp',
  'io/output.cpp',
  'io/problem_reader.cpp',
  'io/schema_reader.cpp',
  'model/argmax.cpp',
  'model/checker.cpp',
  'model/names.cpp',
  'model/rows.cpp',
  'model/score_table.cpp',
  'model/structure.cpp',
  'model/view.cpp',
  'oracle/glpk.cpp',
  'oracle/table.cpp',
  'reuse/cache.cpp',
  'reuse/cached_oracle.cpp',
  'reuse/leads.cpp',
  'solver/classes.cpp',
  'solver/masks.cpp',
  'solver/pipeline.cpp',
  'solver/solver.cpp',
  'tasks/entity_relation.cpp',
  'tasks/entity_relation_rules.cpp',
  'tasks/label_list.cpp',
  'tasks/semantic_roles.cpp',
  'tasks/semantic_roles_rules.cpp',
  'tasks/spans.cpp',
)

public_headers = include_directories('../include')

amortix_library = library(
  'amortix',
  sources,
  include_directories: public_headers,
  dependencies: [
    fmt_dep,
    glpk_dep,
    json_dep.partial_dependency(compile_args: true, includes: true),
    dependency('libxxhash'),
    cpp.find_library('simdjson', has_headers: 'simdjson.h'),
    dependency('zlib'),
  ],
  install: true,
)

amortix_dep = declare_dependency(include_directories: public_headers, link_with: amortix_library)
meson.override_dependency('amortix', amortix_dep)

import('pkgconfig').generate(
  amortix_library,
  description: 'Proven optima for streams of small constrained 0-1 programs',
)
