// The tokens of preprocessed C++.
#pragma once

#include <string_view>
#include <vector>

namespace tutti::cuda {

struct SourceToken {
    std::string_view text; ///< It points into the source.
    bool isName = false;
    bool inSystemHeader = false;
};

/// Without comments, and without the lines that begin with #.
std::vector<SourceToken> tokensOfPreprocessed(std::string_view text);

} // namespace tutti::cuda
