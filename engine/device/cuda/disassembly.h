// NVIDIA's machine code as text, by the toolkit's programs or by those that Triton brings.
#pragma once

#include <string>

namespace tutti::cuda {

/// `code` is a cubin, a library that holds cubins, or PTX, which is assembled for `architecture`. Throws if a program
/// is missing, and says how to get it.
std::string sassOf(const std::string& code, const std::string& architecture);

} // namespace tutti::cuda
