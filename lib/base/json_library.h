// Includes simdjson. The layout of its types depends on this setting, which it would otherwise derive from
// each file's compiler flags.
#pragma once

#ifndef SIMDJSON_THREADS_ENABLED
#define SIMDJSON_THREADS_ENABLED 1
#endif
#include <simdjson.h>
