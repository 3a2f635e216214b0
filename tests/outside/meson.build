# A project that has amortix in its subprojects folder, and sets no C++ standard for it.
project('outside', 'cpp')

executable('first', 'first.cpp', dependencies: dependency('amortix', fallback: 'amortix'), override_options: 'cpp_std=c++20')
