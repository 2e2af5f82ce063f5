// Reads T1, the input format that Kernel Tuner, KTT and BAT share, as a project.
#pragma once

#include "project/project_reader.h"

namespace tutti::t1 {

Project readProject(const JsonNode& root, const Path& file);

/// Those of a KernelSpecification, with its reference arguments as their expected values.
std::vector<ProjectArgument> readArguments(const JsonNode& kernel, const SpaceOutline& space, Language language);

/// A key's word in lower case, or the fallback.
std::string choiceAt(const JsonNode& node, const std::string& key, const std::string& fallback = {});
/// None if the key is absent.
std::vector<JsonNode> itemsAt(const JsonNode& node, const std::string& key);

} // namespace tutti::t1
