// Reads Tutti's own project format.
#pragma once

#include "project/json/json_document.h"
#include "project/project.h"

namespace tutti {

Project readProject(const JsonDocument& document, const Path& file);
ProjectArgument readArgument(const JsonNode& node, const JsonNode& kernel, std::size_t place);

/// A buffer's contents, right answer and tolerance, where `owner` may give the last for all.
void readBufferData(const JsonNode& node, const JsonNode& owner, ProjectArgument& argument);

/// A string as it is, and anything else as Python would write it.
ProjectExpression expressionOf(const JsonNode& node);
/// Of a list, or of one value.
ProjectExpressions expressionsOf(const JsonNode& node);
std::optional<ProjectExpression> expressionAt(const JsonNode& owner, const std::string& key);

/// Refuses a node that has any of the keys.
void forbid(const JsonNode& node, std::initializer_list<const char*> keys, const std::string& reason);

/// The file's name as the project has it. Refuses one that does not exist.
std::string existingFile(const JsonNode& node, const Path& folder);

ProjectFunction readInputsFunction(const JsonNode& node, const ProjectKernel& kernel, const Path& folder);

/// Sets an implementation's function, reference and baseline. `owner` is the kernel's node, and `kernel` has its
/// arguments.
void readCode(const JsonNode& node, const JsonNode& owner, const ProjectKernel& kernel, const Path& folder,
              Implementation& implementation);

} // namespace tutti
