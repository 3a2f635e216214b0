#pragma once

#include <filesystem>

#include "tasks/any_task.h"

namespace amortix::detail {

/// The task that a schema file describes.
[[nodiscard]] AnyTask read_task(const std::filesystem::path& path);

/// The same from a schema's text, which errors call `name`; if that is empty, they give no place.
[[nodiscard]] AnyTask parse_task(std::string_view name, std::string_view text);

}  // namespace amortix::detail
