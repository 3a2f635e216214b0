#pragma once

#include "io/json/parser.h"
#include "io/problem_format.h"

namespace amortix::detail {

/// The base of a format with one JSON object on each line.
class JsonLines : public ProblemFormat {
 public:
  bool take(LineReader& lines, Record& record) override {
    std::string_view line;
    if (!lines.next(line)) return false;
    record.reset(lines.number());
    record.text = line;
    return true;
  }

  void parse(Record& record) final {
    try {
      json_.parse(record.text, [&](Json& root) { read(root, record); });
    } catch (const Error& error) {
      record.fault = error.what();
    }
  }

 private:
  /// Sets the record's id and problem.
  virtual void read(Json& root, Record& record) = 0;

  JsonParser json_;
};

}  // namespace amortix::detail
