#include "tune/init/syntax/program.h"

#include "core/lists.h"
#include "tune/init/names.h"

namespace tutti::evidence {
namespace {

/// Whether a word stands where a macro for a number or a type could not, as in `int N`, `N = 4` or `cg::sync`.
bool isDeclaredAt(const std::vector<Token>& tokens, std::size_t place) {
    const Token& before = tokens[place - 1];
    const bool followsType = isTypeKeyword(before.text) || before.text.ends_with("_t") ||
                             isAnyOf(before.text, {"typename", "class", "struct", "namespace", "using", "uint"});
    return tokens[place].isWord() &&
           (followsType || isAnyOf(before.text, {".", "->", "::"}) || isAnyOf(tokens[place + 1].text, {"=", "::"}));
}

} // namespace

SourceProgram::SourceProgram(const std::vector<Path>& files, Language language, const std::vector<Path>& includeFolders,
                             const std::vector<std::string>& defines)
    : language_(language), text_(language, includeFolders, defines) {
    for (const Path& file : files) {
        text_.read(file);
    }
    parser_ = std::make_unique<Parser>(text_.tokens, declarations_);
    parser_->readDeclarations();
    for (const Routine& routine : declarations_.routines) {
        for (const std::string& word : routine.words) {
            if (declarations_.routinesByName.contains(word)) {
                mentioners_.emplace(word, &routine);
            }
        }
        const bool isHostCode = (language == Language::Cuda || language == Language::Hip) &&
                                !routine.attributes.kernel && !routine.attributes.onDevice;
        if (!isHostCode && routine.name != "main") {
            kernelWords_.insert(routine.words.begin(), routine.words.end());
            for (std::size_t i = routine.first; i < routine.bodyStart; ++i) {
                kernelWords_.insert(text_.tokens[i].text);
            }
        }
    }
    for (std::size_t i = 1; i + 1 < text_.tokens.size(); ++i) {
        if (isDeclaredAt(text_.tokens, i)) {
            kernelWords_.erase(text_.tokens[i].text);
        }
    }
    for (const AbsentHeader& header : text_.absentHeaders) {
        const bool standard = nameHas(header.name, {"cuda", "hip", "cooperative", "std", "math", "omp", "string"}) ||
                              (!header.quoted && header.name.find('/') == std::string::npos);
        lacksOwnHeader_ = lacksOwnHeader_ || (header.quoted && !standard);
        lacksLibraryHeader_ = lacksLibraryHeader_ || !standard;
    }
}

int SourceProgram::numberOf(const Path& file) const {
    const ReadFile* found = findBy(text_.files, &ReadFile::path, weakly_canonical(absolute(file)));
    return found == nullptr ? -1 : static_cast<int>(found - text_.files.data());
}

std::set<int> SourceProgram::filesUnder(int file) const {
    std::set<int> found;
    for (std::vector<int> pending{file}; !pending.empty();) {
        const int next = pending.back();
        pending.pop_back();
        if (next >= 0 && found.insert(next).second) {
            append(pending, text_.files[next].included);
        }
    }
    return found;
}

const Routine* SourceProgram::main() const {
    const auto found = declarations_.routinesByName.find("main");
    return found == declarations_.routinesByName.end() ? nullptr : found->second;
}

std::vector<const Routine*> SourceProgram::reachedFrom(const Routine& routine) const {
    std::vector<const Routine*> found{&routine};
    std::set<std::string> seen;
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (const std::string& word : found[i]->words) {
            auto [other, end] = declarations_.routinesByName.equal_range(word);
            for (const bool fresh = other != end && seen.insert(word).second; fresh && other != end; ++other) {
                found.push_back(other->second);
            }
        }
    }
    return found;
}

std::vector<const Routine*> SourceProgram::callersOf(const Routine& routine) const {
    std::vector<const Routine*> found{&routine};
    std::set<const Routine*> seen{&routine};
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (auto [caller, end] = mentioners_.equal_range(found[i]->name); caller != end; ++caller) {
            if (seen.insert(caller->second).second) {
                found.push_back(caller->second);
            }
        }
    }
    found.erase(found.begin());
    return found;
}

bool SourceProgram::wantsMacro(const std::string& name) const {
    if (lacksOwnHeader_ || !kernelWords_.contains(name) || isPredefined(name) || text_.macros.contains(name)) {
        return false;
    }
    if (inCapitals(name)) {
        return !lacksLibraryHeader_ || namedLikeTunable(name);
    }
    return name.find('_') != std::string::npos && (namedLikeTunable(name) || namedLikeSize(name));
}

} // namespace tutti::evidence
