first_example = executable('entities_and_relations', 'entities_and_relations.cpp', dependencies: amortix_dep)
demo_program = executable('demo', 'demo.cpp', dependencies: amortix_dep)
