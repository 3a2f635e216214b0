// The commands that work on corpora.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "amortix/train.h"
#include "programs/programs.h"

namespace amortix::cli {

struct SchemaRequest {
  detail::CorpusSettings corpora;
  std::optional<detail::TaskKind> kind;
  std::string output = "-";
};

void print_schema(const SchemaRequest& request);

struct TrainRequest {
  std::string schema;
  detail::CorpusSettings corpora;
  std::string output;
  std::string statistics;
  bool quiet = false;
  TrainOptions options;
};

/// `amortix train`. Ctrl-C saves the weights, and is then a failure.
void train(const TrainRequest& request);

struct PredictRequest {
  std::string weights;
  std::string corpus;
  std::string output = "-";
  std::string stream;  ///< The stem of a schema and a stream of scores.
  Options options;
};

void predict(const PredictRequest& request);

struct EvaluateRequest {
  std::string schema;
  std::string gold;
  std::string predicted;
  detail::TagColumn column = detail::TagColumn::upos;
  bool json = false;
};

void evaluate(const EvaluateRequest& request);

}  // namespace amortix::cli
