#include "tune/init/tunables.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "space/lanai/fault.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tutti::init {
namespace {

bool namedLikeTunable(const std::string& name) {
    return namedLikeBlock(name) ||
           mentions(name, {"tile", "unroll", "vec", "chunk", "item", "per_", "wpt", "coarse", "use_", "pad"}) ||
           std::set<std::string>{"ts", "bm", "bn", "bk", "tm", "tn"}.contains(lowerCase(name));
}

/// Changing one of these changes the answer.
bool definesProblem(const std::string& name) {
    return !namedLikeTunable(name) &&
           (namedLikeSize(name) ||
            mentions(name, {"radius", "filter", "mask", "iter", "steps", "bins", "debug", "warp", "seed"}));
}

/// Names that compilers and standard headers define.
bool isPredefined(const std::string& name) {
    const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
    return std::ranges::any_of(std::array{"_",     "CL_",    "CLK_",  "CU",    "HIP",      "M_",     "FLT_",
                                          "DBL_",  "INT",    "UINT",  "LONG_", "SIZE_MAX", "EXIT_",  "RAND_",
                                          "CHAR_", "UCHAR_", "SHRT_", "CLOCK", "HUGE_",    "NDEBUG", "cl_"},
                               starts) ||
           name == "NULL" || name == "INFINITY" || name == "NAN" || name == "MAXFLOAT" || name == "I" ||
           name == "defined";
}

Tunable propose(const std::string& name, std::optional<std::int64_t> given, bool tested) {
    const bool zeroOrOne = given.value_or(0) == 0 || given == 1;
    if (zeroOrOne &&
        (mentions(name, {"use_", "enable", "with_"}) || given == 0 || (tested && !namedLikeTunable(name)))) {
        return {name, given.value_or(0), {std::int64_t{0}, std::int64_t{1}}};
    }
    const bool large = namedLikeBlock(name) || mentions(name, {"chunk"}) ||
                       (mentions(name, {"tile"}) && !mentions(name, {"tile_size_"}));
    const std::int64_t usual = given.value_or(large ? 16 : 1);
    return {name, usual, doublings(usual, std::max<std::int64_t>(usual / 4, 1), std::max<std::int64_t>(4 * usual, 8))};
}

/// The words of the kernel and of all that it may call or expand.
Tokens wordsReachedFrom(const Outline& outline, const Function& kernel) {
    std::multimap<std::string, TokenSpan> meanings;
    for (const Function& function : outline.functions) {
        meanings.emplace(function.name.substr(function.name.rfind(':') + 1), function.body);
    }
    for (const Directive& directive : outline.source.directives) {
        if (directive.name == "define" && !directive.tokens.empty()) {
            meanings.emplace(directive.tokens[0], directive.tokens);
        }
    }
    Tokens words;
    std::set<std::string> seen;
    const auto add = [&](TokenSpan tokens) {
        std::ranges::copy_if(tokens, std::back_inserter(words),
                             [&](const auto& word) { return isWord(word) && seen.insert(word).second; });
    };
    add(kernel.head);
    add(kernel.body);
    for (const Directive& directive : outline.source.directives) {
        if (directive.name == "if" || directive.name == "elif" || directive.name == "pragma") {
            for (std::size_t i = 0; i < directive.tokens.size(); ++i) { // But not a clause, such as num_threads(4).
                const bool clause =
                    directive.name == "pragma" && i + 1 < directive.tokens.size() && directive.tokens[i + 1] == "(";
                add(TokenSpan(directive.tokens).subspan(i, clause ? 0 : 1));
            }
        }
    }
    for (std::size_t i = 0; i < words.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
        for (auto [meaning, end] = meanings.equal_range(words[i]); meaning != end; ++meaning) {
            add(meaning->second);
        }
    }
    return words;
}

/// The names that the source gives a meaning, as far as their places show.
std::set<std::string> declaredNames(const Outline& outline) {
    std::set<std::string> names;
    const Tokens& code = outline.source.code;
    for (std::size_t i = 1; i + 1 < code.size(); ++i) {
        const std::string& before = code[i - 1];
        const bool afterType = isWord(before) && before != "return" && before != "case" && before != "else";
        if (afterType || before == "." || before == "->" || before == "::" || code[i + 1] == "=" ||
            code[i + 1] == "(" || code[i + 1] == "::") {
            names.insert(code[i]);
        }
        if (before == "enum") {
            const auto open = std::find(code.begin() + i, code.end(), "{");
            std::ranges::copy(inside(code, open - code.begin()), std::inserter(names, names.end()));
        }
    }
    for (const Function& function : outline.functions) {
        std::ranges::transform(function.parameters, std::inserter(names, names.end()), &Variable::name);
    }
    for (std::size_t i = 2; i + 1 < code.size(); ++i) { // As in "float* A = ...", "float A[4], B[4]" and "Pair P".
        if ((code[i + 1] == "[" && code[i - 1] != "[") || isWord(code[i + 1])) {
            names.insert(code[i]);
        }
    }
    for (const Directive& directive : outline.source.directives) {
        if (directive.name == "define" && !directive.tokens.empty()) {
            names.insert(directive.tokens[0]);
            std::ranges::copy(directive.functionLike ? inside(directive.tokens, 1) : TokenSpan(),
                              std::inserter(names, names.end()));
        }
    }
    return names;
}

} // namespace

bool namedLikeBlock(const std::string& name) {
    return mentions(name, {"block", "local_size", "group", "wg", "thread", "bdim", "bsize"}) &&
           !mentions(name, {"per_thread", "blocks"});
}

bool namedLikeSize(const std::string& name) {
    const std::string lower = lowerCase(name);
    static const std::set<std::string> letters{"m", "n", "k", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk", "nnz"};
    return letters.contains(lower) || lower.starts_with("ld") || lower.starts_with("n_") ||
           mentions(name, {"size", "len", "count", "num", "width", "height", "depth", "rows", "cols", "columns", "dim",
                           "stride", "pitch"});
}

std::vector<Value> doublings(std::int64_t usual, std::int64_t lowest, std::int64_t highest) {
    std::set<std::int64_t> values{usual};
    for (std::int64_t value = usual; value > 0 && value % 2 == 0 && value / 2 >= lowest; value /= 2) {
        values.insert(value / 2);
    }
    for (std::int64_t value = 2 * usual; value > 0 && value <= highest; value *= 2) {
        values.insert(value);
    }
    return {values.begin(), values.end()};
}

Tunable* Tunables::find(const std::string& name) {
    return findBy(found, &Tunable::name, name);
}

Tunables Tunables::of(const Outline& outline, const Function& kernel) {
    Tunables tunables;
    for (const Variable& parameter : kernel.templateParameters) {
        const auto given = parameter.initializer.size() == 1 ? integerOf(parameter.initializer[0]) : std::nullopt;
        if (parameter.type == Tokens{"bool"}) {
            tunables.found.push_back(
                {parameter.name, parameter.initializer == Tokens{"true"}, {false, true}, true, false});
        } else if (outline.numberType(parameter.type)) {
            Tunable& tunable = tunables.found.emplace_back(propose(parameter.name, given, false));
            if (definesProblem(parameter.name)) {
                tunable.values = std::vector{tunable.usual};
            }
            tunable.isTemplate = true;
            tunable.isMacro = false;
        }
    }
    std::set<std::string> tested;
    std::set<std::string> guarded;
    std::set<std::string> replaceable; // Those whose #define Tutti can put aside.
    for (const Directive& directive : outline.source.directives) {
        if (directive.name == "ifndef" ||
            (directive.name == "if" && contains(directive.tokens, "!") && contains(directive.tokens, "defined"))) {
            guarded.insert(directive.tokens.begin(), directive.tokens.end());
        } else if ((directive.name == "if" || directive.name == "elif") && !contains(directive.tokens, "defined")) {
            tested.insert(directive.tokens.begin(), directive.tokens.end());
        } else if (directive.name == "define" && !directive.conditional && !directive.inHeader &&
                   !directive.tokens.empty()) {
            replaceable.insert(directive.tokens[0]);
        }
    }
    const std::set<std::string> declared = declaredNames(outline);
    const std::set<std::string_view> inCode(outline.source.code.begin(), outline.source.code.end());
    for (const std::string& name : wordsReachedFrom(outline, kernel)) {
        const bool capitals =
            std::ranges::none_of(name, [](unsigned char letter) { return std::islower(letter) != 0; });
        const bool used = inCode.contains(name);
        const bool undefined =
            !declared.contains(name) && !isPredefined(name) && !outline.numberType({name}) &&
            (capitals || (name.find('_') != name.npos && !name.starts_with("reqd_") && namedLikeTunable(name)) ||
             (tested.contains(name) && !used));
        const bool adjustable = outline.integers.contains(name) &&
                                (guarded.contains(name) ||
                                 (replaceable.contains(name) && (namedLikeTunable(name) || tested.contains(name))));
        if (tunables.find(name) != nullptr || name == "kernel_tuner") {
            continue;
        }
        if (undefined && definesProblem(name) && namedLikeSize(name) && !mentions(name, {"filter", "mask"})) {
            tunables.sizes.push_back(name);
        } else if (undefined && definesProblem(name) && used) {
            tunables.found.push_back({name, std::int64_t{3}, {std::int64_t{3}}});
        } else if ((undefined || adjustable) && !definesProblem(name)) {
            tunables.found.push_back(propose(name, adjustable ? std::optional(outline.integers.at(name)) : std::nullopt,
                                             tested.contains(name)));
        }
        if (tunables.found.size() + tunables.sizes.size() > lanai::maxParameters) {
            throw Error::badInput(
                fmt::format("more than {} of the kernel's names could be parameters; a header may be missing",
                            lanai::maxParameters));
        }
    }
    return tunables;
}

} // namespace tutti::init
