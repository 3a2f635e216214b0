#include "amortix/network.h"

#include <fmt/core.h>

#include <cmath>

#include "amortix/error.h"
#include "model/linear_program.h"

namespace amortix {

Model make_network(std::vector<int> states, const std::vector<Factor>& factors) {
  detail::LinearProgram program = detail::LinearProgram::of_network(std::move(states));
  for (std::size_t f = 0; f < factors.size(); ++f) {
    const auto& [scope, values] = factors[f];
    const std::string name = fmt::format("factor {}", f);
    if (const int entries = program.entries_over(name, scope); entries != std::ssize(values))
      throw Error{fmt::format("{}: expected {} values, one for each combination of states, but found {}",
                              name, entries, values.size())};
    std::vector<double> scores;
    for (const double value : values) {
      if (!(value >= 0 && std::isfinite(value)))
        throw Error{fmt::format("{}: expected finite values, 0 or more, but found {}", name, value)};
      scores.push_back(std::log(value));
    }
    program.add_table(scope, std::move(scores));
  }
  return std::move(program).build();
}

}  // namespace amortix
