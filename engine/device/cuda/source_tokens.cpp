#include "device/cuda/source_tokens.h"

#include "device/c_scanning.h"

namespace tutti::cuda {

std::vector<SourceToken> tokensOfPreprocessed(std::string_view text) {
    std::vector<SourceToken> tokens;
    bool inSystemHeader = false;
    while (!text.empty()) {
        if (text[0] == '#') {
            const std::string_view line = text.substr(0, text.find('\n'));
            if (line.starts_with("# ")) {
                inSystemHeader = line.find('3', line.rfind('"')) != line.npos;
            }
            text.remove_prefix(line.size());
        } else if (const std::size_t space = lengthOfSpace(text); space > 0) {
            text.remove_prefix(space);
        } else {
            const std::string_view token = text.substr(0, lengthOfToken(text));
            tokens.push_back({token, isWordToken(token), inSystemHeader});
            text.remove_prefix(token.size());
        }
    }
    return tokens;
}

} // namespace tutti::cuda
