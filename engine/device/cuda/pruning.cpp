#include "device/cuda/pruning.h"

#include "core/lists.h"
#include "device/cuda/declarations.h"

#include <array>
#include <unordered_map>
#include <unordered_set>

namespace tutti::cuda {
namespace {

/// Marks the declarations that are needed.
class NeedTracer {
public:
    explicit NeedTracer(const std::vector<Declaration>& declarations)
        : declarations_(declarations), needed_(declarations.size()) {
        for (std::size_t i = 0; i < declarations.size(); ++i) {
            for (const std::string_view name : declarations[i].names) {
                byName_[name].push_back(i);
            }
            if (declarations[i].isAlwaysNeeded) {
                need(i);
            }
        }
    }

    std::vector<bool> trace(const std::vector<std::string>& wanted) && {
        std::ranges::for_each(wanted, [this](const std::string& name) { need(name); });
        // The compiler itself looks these up.
        for (const char* name : {"dim3", "initializer_list", "__cudaPushCallConfiguration", "malloc", "free"}) {
            need(name);
        }
        while (!pending_.empty()) {
            const std::size_t next = pending_.back();
            pending_.pop_back();
            follow(declarations_[next].tokens);
        }
        return std::move(needed_);
    }

private:
    void need(std::size_t declaration) {
        if (const std::string_view other = declarations_[declaration].onlyWith;
            !other.empty() && !used_.contains(other)) {
            byName_[other].push_back(declaration);
        } else if (!needed_[declaration]) {
            needed_[declaration] = true;
            pending_.push_back(declaration);
        }
    }

    void need(std::string_view name) {
        if (!used_.insert(name).second) {
            return;
        }
        if (const auto entry = byName_.extract(name)) {
            std::ranges::for_each(entry.mapped(), [this](std::size_t declaration) { need(declaration); });
        }
    }

    void follow(std::span<const SourceToken> tokens) {
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            const std::string_view word = tokens[i].text;
            const std::string_view before = i > 0 ? tokens[i - 1].text : "";
            const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1].text : "";
            // What follows a dot is a member. After -> may also come the type that a function returns.
            const bool isMember = before == "." && next != "::" && next != "<";
            if (tokens[i].isName && !isMember) {
                need(word);
            }
            if (word == "[" && next != "[" && isAnyOf(before, {"auto", "const", "&", "&&"})) { // A structured binding.
                std::ranges::for_each(std::array{"get", "tuple_size", "tuple_element"},
                                      [this](std::string_view name) { need(name); });
            } else if (word == "for" && isOverRange(tokens.subspan(i))) {
                need("begin");
                need("end");
            }
        }
    }

    static bool isOverRange(std::span<const SourceToken> loop) {
        const auto sign =
            std::ranges::find_if(loop, [](const SourceToken& token) { return token.text == ":" || token.text == ";"; });
        return sign != loop.end() && sign->text == ":";
    }

    const std::vector<Declaration>& declarations_;
    std::vector<bool> needed_;
    std::vector<std::size_t> pending_;
    std::unordered_set<std::string_view> used_;
    std::unordered_map<std::string_view, std::vector<std::size_t>> byName_; ///< Those not yet asked for.
};

/// Whether the line is a marker, or a pragma that lasts beyond the code that follows it.
bool outlastsItsCode(std::string_view line) {
    return line.starts_with('#') &&
           std::ranges::none_of(std::array{"#pragma unroll", "#pragma nounroll", "#pragma omp", "#pragma acc",
                                           "#pragma ivdep", "#pragma GCC unroll", "#pragma GCC ivdep",
                                           "#pragma clang loop", "#pragma nv_abi", "#pragma nv_exec_check_disable",
                                           "#pragma hd_warning_disable"},
                                [&](const char* start) { return line.starts_with(start); });
}

/// Adds only what keeps the lines' numbers and the compiler's state.
void appendTraceOf(std::string& text, std::string_view dropped) {
    for (std::size_t start = dropped.find('\n'); start != dropped.npos;) {
        const std::size_t end = dropped.find('\n', start + 1);
        const std::string_view line = dropped.substr(start + 1, end - start - 1);
        text += '\n';
        text += outlastsItsCode(line) ? line : "";
        start = end;
    }
    text += ' ';
}

} // namespace

std::string pruned(std::string_view preprocessed, const std::vector<std::string>& wanted) {
    const std::vector<SourceToken> tokens = tokensOfPreprocessed(preprocessed);
    const std::vector<Declaration> declarations = declarationsIn(tokens);
    const std::vector<bool> needed = NeedTracer(declarations).trace(wanted);
    const auto endOf = [&](const SourceToken& token) -> std::size_t {
        return token.text.data() + token.text.size() - preprocessed.data();
    };
    std::string text;
    std::size_t done = 0;
    for (std::size_t i = 0; i < declarations.size(); ++i) {
        if (!needed[i]) { // The pragmas above it go with it.
            const std::size_t first = declarations[i].tokens.data() - tokens.data();
            const std::size_t start =
                first > 0 ? endOf(tokens[first - 1]) : tokens[0].text.data() - preprocessed.data();
            const std::size_t end = endOf(declarations[i].tokens.back());
            text += preprocessed.substr(done, start - done);
            appendTraceOf(text, preprocessed.substr(start, end - start));
            done = end;
        }
    }
    return text.append(preprocessed.substr(done));
}

} // namespace tutti::cuda
