#include "model/names.h"

#include "amortix/options.h"
#include "amortix/result.h"

namespace amortix {

std::string_view to_string(Status status) { return detail::kStatusNames.at(static_cast<int>(status)); }

std::string_view to_string(By by) { return detail::kByNames.at(static_cast<int>(by)); }

std::string_view to_string(Condition condition) {
  return detail::kConditionNames.at(static_cast<int>(condition));
}

}  // namespace amortix
