python_package = []
if get_option('python').disabled()
  subdir_done()
endif

python = import('python').find_installation()
python_dep = [python.dependency(), dependency('pybind11', include_type: 'system')]
subdir('amortix')
