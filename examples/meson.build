example_programs = []
foreach name : ['agreement', 'demo', 'entities_and_relations', 'learning', 'own_oracle', 'semantic_roles']
  example_programs += executable(name, name + '.cpp', dependencies: amortix_dep, override_options: quick_to_compile)
endforeach
