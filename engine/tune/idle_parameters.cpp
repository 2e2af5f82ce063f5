#include "tune/idle_parameters.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "python/outline.h"

#include <fmt/format.h>

namespace tutti {
namespace {

bool hasWord(std::string_view text, std::string_view word) {
    const auto isLetterAt = [&](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        if (!isLetterAt(at - 1) && !isLetterAt(at + word.size())) {
            return true;
        }
    }
    return false;
}

/// All that a variant is made of, but its macros.
Json withoutMacros(const KernelSpec& spec) {
    return Json::array({spec.options, spec.describeLaunch(), listOf(spec.steps, &KernelStep::function),
                        listOf(spec.steps, &KernelStep::arguments)});
}

} // namespace

void IdleParameters::note(const FullResult& result, const std::string& codeHash) {
    constexpr std::size_t mostKept = 10'000;
    const std::string variant = contentHash(codeHash + result.variant.launch + result.variant.function);
    for (std::size_t parameter = 0; parameter < evidence_.size() && !codeHash.empty(); ++parameter) {
        Evidence& evidence = evidence_[parameter];
        if (evidence.matters || evidence.variants.size() >= mostKept) {
            continue;
        }
        NamedValues others = withNames(task_.space.parameters(), result.configuration);
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(parameter));
        const auto [earlier, isNew] = evidence.variants.emplace(contentHash(dumpJson(toJson(others))), variant);
        if (earlier->second != variant) {
            evidence = {.matters = true};
        } else if (!isNew) {
            ++evidence.equalPairs;
        }
    }
}

bool IdleParameters::isMentioned(const std::string& macro) const {
    const KernelSource& kernel = task_.kernel;
    std::vector<std::string> texts = kernel.functions();
    append(texts, listOf(kernel.options, &TextTemplate::text));
    if (hasWord(join(texts, " "), macro) || (kernel.language == Language::Triton && python::isTritonOption(macro))) {
        return true;
    }
    return std::ranges::any_of(kernel.files->files(), [&](const Path& file) {
        try {
            return hasWord(readRawFile(file, maxSourceBytes), macro);
        } catch (const Error&) {
            return true; // Nothing can be said of it.
        }
    });
}

/// Tries its values in some of the table's rows, since it may matter only beside certain others.
bool IdleParameters::reachesKernel(std::size_t parameter, const ConfigurationTable& table) const {
    constexpr std::size_t mostTried = 32;
    const std::vector<Value>& values = table.values(parameter);
    std::set<std::string> unmentioned;
    for (std::size_t row = 0; row < table.size(); row += table.size() / mostTried + 1) {
        Configuration configuration = table.configuration(static_cast<Row>(row));
        const std::optional<KernelSpec> own = task_.variantIfAny(configuration);
        for (std::size_t value = 0; value < values.size(); value += values.size() / mostTried + 1) {
            configuration[parameter] = values[value];
            const std::optional<KernelSpec> other = task_.variantIfAny(configuration);
            if (!own || !other || withoutMacros(*own) != withoutMacros(*other)) {
                return true;
            }
            for (std::size_t macro = 0; macro < own->defines.size(); ++macro) {
                if (const auto& [name, body] = own->defines[macro];
                    body != other->defines[macro].value && unmentioned.insert(name).second && isMentioned(name)) {
                    return true;
                }
            }
        }
    }
    return false;
}

std::vector<Warning> IdleParameters::warnings(const ConfigurationTable& table) const {
    std::vector<Warning> found;
    for (std::size_t parameter = 0; parameter < evidence_.size(); ++parameter) {
        const Evidence& evidence = evidence_[parameter];
        const std::string& name = task_.space.parameters()[parameter];
        if (evidence.matters || table.values(parameter).size() < 2) {
            continue;
        }
        if (!reachesKernel(parameter, table)) {
            found.push_back(
                {{task_.space.file()},
                 fmt::format("{} changes no code and no launch: neither {} nor the project uses it. Check its spelling",
                             name, task_.kernel.file.empty() ? "the command" : task_.kernel.file)});
        } else if (evidence.equalPairs > 0) {
            found.push_back(
                {Location{task_.space.file()},
                 fmt::format("{} changes no code and no launch, in the {} of configurations that differ only in it",
                             name, counted(evidence.equalPairs, "pair"))});
        }
    }
    return found;
}

} // namespace tutti
