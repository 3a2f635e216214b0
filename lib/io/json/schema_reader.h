#pragma once

#include <filesystem>

#include "tasks/any_task.h"

namespace amortix::detail {

/// The task that a schema file or a rules file describes.
[[nodiscard]] AnyTask read_task(const std::filesystem::path& path);

/// The same from a JSON schema's text, which errors call `name`; if that is empty, they give no place. A
/// schema that `is_stored` with weights cannot be mended any more, so its `Preset::slip` is let pass.
[[nodiscard]] AnyTask parse_task(std::string_view name, std::string_view text, bool is_stored = false);

/// Throws for a rules task, whose file the error calls `name`.
[[nodiscard]] BuiltInTask built_in(const AnyTask& task, std::string_view name);

[[nodiscard]] inline BuiltInTask read_built_in_task(const std::filesystem::path& path) {
  return built_in(read_task(path), path.string());
}

/// The task under the rules of one more file.
[[nodiscard]] BuiltInTask with_rules_file(const BuiltInTask& task, const std::filesystem::path& path);

}  // namespace amortix::detail
