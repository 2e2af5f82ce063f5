// Source files as one program: their tokens, their declarations, and which functions mention which.
#pragma once

#include "tune/init/syntax/parser.h"
#include "tune/init/syntax/preprocessor.h"

#include <memory>

namespace tutti::evidence {

class SourceProgram {
public:
    /// The files are read in order, as if they were one.
    SourceProgram(const std::vector<Path>& files, Language language, const std::vector<Path>& includeFolders,
                  const std::vector<std::string>& defines);
    SourceProgram(const SourceProgram&) = delete;
    SourceProgram& operator=(const SourceProgram&) = delete;

    Language language() const { return language_; }
    const Preprocessor& text() const { return text_; }
    const Declarations& declarations() const { return declarations_; }
    const Node& bodyOf(const Routine& routine) { return parser_->bodyOf(routine); }

    int fileOf(const Declared& declared) const { return text_.tokens[declared.first].file; }
    /// Its number, or -1 if it was not read.
    int numberOf(const Path& file) const;
    /// The file and all that it includes.
    std::set<int> filesUnder(int file) const;
    const Routine* main() const;

    /// The function and those that it may call.
    std::vector<const Routine*> reachedFrom(const Routine& routine) const;
    /// The functions that may call it, the nearest first.
    std::vector<const Routine*> callersOf(const Routine& routine) const;
    /// Whether a name that nothing declares is likely a macro that the command line must supply.
    bool wantsMacro(const std::string& name) const;

private:
    Language language_;
    Preprocessor text_;
    Declarations declarations_;
    std::unique_ptr<Parser> parser_;
    std::multimap<std::string, const Routine*> mentioners_; ///< By the name of a function that they mention.
    std::set<std::string> kernelWords_;
    bool lacksOwnHeader_ = false;
    bool lacksLibraryHeader_ = false;
};

} // namespace tutti::evidence
