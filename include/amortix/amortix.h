// The whole public API. A first program needs a task, a problem and a `Solver`.
#pragma once

#include "amortix/check.h"
#include "amortix/component.h"
#include "amortix/entity_relation.h"
#include "amortix/error.h"
#include "amortix/explain.h"
#include "amortix/export.h"
#include "amortix/model.h"
#include "amortix/model_builder.h"
#include "amortix/options.h"
#include "amortix/read.h"
#include "amortix/result.h"
#include "amortix/scores.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"
#include "amortix/solver.h"
#include "amortix/statistics.h"
