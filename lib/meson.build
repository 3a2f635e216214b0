eigen_dep = dependency('eigen3', include_type: 'system').partial_dependency(compile_args: true, includes: true)
public_headers = include_directories('../include')

# Otherwise position-independent code may not inline one exported function into another.
library_args = cpp.get_supported_arguments('-fno-semantic-interposition')

cpp.has_header('lemon/matching.h', required: true)

library_deps = [
  fmt_dep,
  glpk_dep,
  highs_dep,
  eigen_dep,
  hwy_dep,
  dependency('libutf8proc'),
  dependency('libxxhash'),
  cpp.find_library('csv', has_headers: 'csv.h'),
  cpp.find_library('simdjson', has_headers: 'simdjson.h'),
  dependency('threads'),
  dependency('zlib'),
]

folders = {
  'base': ['deadline', 'json_strings', 'misspelling', 'threads', 'typed_text'],
  'model': [
    'argmax', 'automaton', 'canonical', 'checker', 'conditional_row', 'explain', 'instance', 'label_lists',
    'layers', 'linear_program', 'literals', 'names', 'preset', 'problem_data', 'row_pool', 'row_rule', 'rows', 'run_graph', 'score_table',
    'span_index', 'structure', 'tables', 'value',
  ],
  'circuit': [
    'buckets', 'builder', 'compile', 'diagram', 'diagram_oracle', 'elimination_order', 'frontier', 'incidence',
    'lanes', 'order', 'paths', 'row_tables', 'sifting', 'sweep', 'whole_row',
  ],
  'circuit/vectors': ['lane_kernels'],
  'circuit/sums': [
    'assignment', 'circuit', 'lane_sums', 'marginaliser', 'parts', 'product', 'projective_trees', 'stated_list',
    'tree_samples', 'trees', 'trellis', 'trellises',
  ],
  'circuit/sums/vectors': ['sum_kernels'],
  'circuit/estimates': ['estimator', 'factors', 'lookahead', 'part_estimates', 'particles', 'regrouping'],
  'oracles': [
    'arborescence', 'chain', 'closure', 'eisner', 'matching', 'one_of', 'ordering', 'remainder_paths', 'run_paths',
    'spans', 'stateful_chain', 'user',
  ],
  'oracles/parity': ['flip_search', 'parity_oracle', 'reduction'],
  'oracles/blossoms': ['blossoms'],
  'oracles/cluster': [
    'branching', 'candidates', 'cluster_oracle', 'cut_bound', 'graph', 'inequalities', 'local_moves', 'reductions',
    'small_clusters',
  ],
  'constraints': [
    'accepted', 'accepted_runs', 'acyclic', 'cluster_sizes', 'congruences', 'derived', 'no_crossing', 'pair_graph',
    'partition', 'table_links', 'tree',
  ],
  'backend': ['column_map', 'glpk', 'row_conditioning', highs_dep.found() ? 'highs' : 'without_highs'],
  'search': [
    'blocks', 'class_search', 'counted_paths', 'debug_solution', 'decomposition', 'elimination', 'local_search',
    'marginal_map', 'masks', 'narrow_search', 'portfolio', 'ranking', 'search', 'split', 'strategy', 'subsolvers',
    'traced_search', 'trail', 'tree_search', 'whole_paths',
  ],
  'search/bounds': ['cuts', 'linear_bound', 'lp_solver', 'pair_bound', 'parity', 'simplex', 'sparse_lp'],
  'search/network': [
    'messages', 'minimum_cut', 'network', 'network_bound', 'network_oracle', 'part_elimination', 'table_networks',
  ],
  'search/rewriting': ['cliques', 'tightening'],
  'search/core': ['core_search', 'equations', 'neighbourhood', 'piece', 'piece_solver', 'presolve'],
  'search/learning': ['learning_search', 'loss_limit', 'nogoods', 'symmetry'],
  'search/lagrangian': ['lagrangian_bound', 'lagrangian_search', 'line_search', 'relaxation'],
  'search/components': ['component_solver', 'components', 'independent_components'],
  'cache': [
    'cache', 'cached_oracle', 'class', 'classes', 'compiling_oracle', 'conditions', 'cones', 'leads', 'nnls',
    'renamed',
  ],
  'solver': [
    'alternatives', 'assessment', 'conflict', 'inspect', 'margins', 'members', 'score_check', 'solver', 'statistics',
    'stream', 'worker', 'worker_pool',
  ],
  'rules/language': [
    'arithmetic', 'definition_order', 'domains', 'expressions', 'finishing', 'lexer', 'lowering', 'parser', 'planner',
    'program', 'regular_expression', 'regular_syntax', 'rule_parser', 'source', 'table', 'tokens',
  ],
  'rules': [
    'computing', 'facts', 'grounder', 'hard_rules', 'join', 'pattern_runs', 'score_tables', 'selections',
    'soft_rules', 'structures', 'total_writer', 'written_rules',
  ],
  'tasks': [
    'chunking', 'entity_relation', 'label_list', 'model', 'model_builder', 'model_form', 'network', 'rules',
    'semantic_roles', 'sequence',
  ],
  'learn': [
    'evaluation', 'example', 'features', 'inference', 'labeller', 'losses', 'perceptron', 'schemas', 'svm',
    'train', 'weights',
  ],
  'io': ['problem_reader', 'streams'],
  'io/text': ['input', 'line_reader', 'output', 'text_decoder'],
  'io/tables': [
    'cell_values', 'cells', 'combinations', 'decision_table', 'number_reader', 'objective_table', 'spellings',
    'table_reader', 'text_order', 'totals', 'tuple_table', 'tuple_tables', 'verdicts',
  ],
  'io/json': [
    'answer_writer', 'parser', 'problem_lines', 'report_writer', 'rules_lines', 'schema_reader',
    'schema_writer', 'tuple_fields', 'writer',
  ],
  'io/models': [
    'dimacs_parser', 'evidence', 'logic_draft', 'lp_lexer', 'lp_parser', 'lp_writer', 'model_draft', 'model_reader',
    'mps_parser', 'opb_parser', 'uai_parser',
  ],
  'io/corpora': ['conllu', 'conllu_roles', 'conllu_tags', 'corpus_text', 'read_corpus', 'spert'],
  'io/store': ['binary', 'cache_file', 'cache_upgrade', 'weights_file'],
  'programs': ['batches', 'corpora', 'pickling', 'problems', 'tasks'],
}

# Only the library itself links, or its pkg-config file would name HiGHS once for each folder.
header_deps = []
foreach dep : library_deps
  header_deps += dep.partial_dependency(compile_args: true, includes: true)
endforeach

# Neighbouring folders are compiled as one unit, with their subfolders, since parsing headers and instantiating
# templates is most of a file's cost. `meson configure -Dunity=off` compiles the files apart.
joined_to = {'base': 'model', 'constraints': 'oracles', 'backend': 'search', 'cache': 'solver', 'learn': 'tasks', 'programs': 'io'}

# These gain nothing from -O3, which takes longer to compile.
without_hot_loops = ['io', 'oracles/blossoms', 'solver', 'tasks']

sources_by_unit = {}
foreach folder, names : folders
  # Highway includes a file once for each instruction set, and LEMON needs C++17, so those are units of their own.
  top = folder.endswith('/vectors') or folder == 'oracles/blossoms' ? folder : folder.split('/')[0]
  unit = joined_to.get(top, top)
  sources = sources_by_unit.get(unit, [])
  foreach name : names
    sources += folder / name + '.cpp'
  endforeach
  sources_by_unit += {unit: sources}
endforeach

units = []
foreach unit, sources : sources_by_unit
  options = [unit == 'oracles/blossoms' ? 'cpp_std=c++17' : 'cpp_std=c++20']
  if unit in without_hot_loops and get_option('optimization') == '3'
    options += 'optimization=2'
  endif
  units += static_library(
    unit.underscorify(),
    sources,
    cpp_args: library_args,
    include_directories: public_headers,
    dependencies: header_deps,
    override_options: options,
    pic: true,
  )
endforeach

amortix_library = library(
  'amortix',
  'model/kernels.cpp', # Highway includes it once for each instruction set, so it is a unit of its own.
  link_whole: units,
  cpp_args: library_args,
  include_directories: public_headers,
  dependencies: library_deps,
  override_options: 'cpp_std=c++20',
  install: not meson.is_subproject(),
)

amortix_dep = declare_dependency(include_directories: public_headers, link_with: amortix_library)
meson.override_dependency('amortix', amortix_dep)

if meson.is_subproject()
  subdir_done()
endif

import('pkgconfig').generate(
  amortix_library,
  description: 'Proven optima for streams of small constrained 0-1 programs',
)
