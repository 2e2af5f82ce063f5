// Decides which macros and arguments are parameters, and which are sizes.
#include "core/lists.h"
#include "core/text.h"
#include "space/lanai/fault.h"
#include "tune/init/draft/draft.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

class TunableFinder {
public:
    explicit TunableFinder(Draft& draft) : draft_(draft), program_(*draft.sources.program), text_(program_.text()) {}

    void find() {
        const bool borrowsShape = draft_.kind == Draft::Kind::Kernel && !draft_.shape;
        if (borrowsShape) {
            draft_.shape = LaunchShape{{64, 64, 64}, {64, 2, 2}};
        }
        const DryRun dry(draft_);
        const Observations& seen = dry.seen();
        if (borrowsShape) {
            draft_.shape.reset();
        }
        if (seen.undefined.size() > lanai::maxParameters) {
            throw Error::badInput(
                fmt::format("more than {} of the kernel's names could be parameters; a header may be missing",
                            lanai::maxParameters));
        }
        for (const SeenRun& run : seen.runs) {
            for (const Poly& extent : run.shape.block) {
                append(inBlock_, extent.symbols());
            }
        }
        read_ = seen.macros;
        for (const Routine* routine : seen.routines) {
            addMacrosOf(*routine);
        }
        std::vector<Atom*> candidates = read_;
        draft_.change([&](const Poly& poly) {
            append(candidates, thoseWhere(poly.symbols(), std::mem_fn(&Atom::isMacro)));
            return poly;
        });
        for (Atom* macro : candidates) {
            if (macro->role == Role::Fixed && draft_.tunables.size() < mostTunables) {
                classify(macro);
            }
        }
        adoptArguments();
        defineForOthers();
        findLibraries(seen);
    }

private:
    static constexpr std::size_t mostTunables = 200;

    /// Those in its text, and in the #if and #pragma lines within it. A guarded one may also be tested outside.
    void addMacrosOf(const Routine& routine) {
        for (std::size_t i = routine.first; i < routine.end; ++i) {
            const auto macro = text_.macros.find(text_.tokens[i].macro);
            if (macro != text_.macros.end() && macro->second.number) {
                addOnce(read_, draft_.algebra.shared(macro->first, *macro->second.number, Role::Fixed));
            }
        }
        const Token& first = text_.tokens[routine.first];
        const Token& last = text_.tokens[routine.end - 1];
        for (const Mention& mention : text_.mentions) {
            const bool within = mention.file == first.file && mention.line >= first.line && mention.line <= last.line;
            const auto macro = text_.macros.find(mention.name);
            const bool defined = macro != text_.macros.end();
            const bool isOwn = mention.file == draft_.sources.number;
            const bool outside = !mention.inPragma && &routine == &draft_.routine && namedLikeTunable(mention.name);
            if (!isOwn || (!within && !outside) || isPredefined(mention.name) || read_.size() > 1000) {
                continue;
            }
            const bool isName = Token{mention.name}.isWord();
            if (defined ? macro->second.number.has_value()
                        : isName &&
                              (!mention.inPragma || (inCapitals(mention.name) && !isDeclared(mention.name, routine)))) {
                const std::int64_t usual = mention.inPragma ? usualTunable(mention.name) : 0;
                Atom* atom = draft_.algebra.shared(mention.name, defined ? *macro->second.number : usual, Role::Fixed);
                addOnce(read_, atom);
                (mention.inPragma ? inPragma_ : tested_).insert(atom);
            }
        }
    }

    bool isDeclared(const std::string& name, const Routine& routine) const {
        return routine.words.contains(name) || contains(routine.templateParameters, name, &Node::text) ||
               contains(routine.parameters, name, &Node::text) || program_.declarations().globalsByName.contains(name);
    }

    void classify(Atom* macro) {
        const auto found = text_.macros.find(macro->name);
        const bool undefined = found == text_.macros.end();
        const bool open = undefined || found->second.guarded;
        const bool given = !undefined && found->second.file < 0;
        const bool isOwn = !undefined && found->second.file == draft_.sources.number;
        const bool read = contains(read_, macro);
        const bool shapesWork = namedLikeTunable(macro->name) || contains(inBlock_, macro) || inPragma_.contains(macro);
        if (definesProblem(macro->name) || (given && !open && !shapesWork)) {
            const bool isSize = namedLikeSize(macro->name) && !nameHas(macro->name, {"warp", "max_"}) &&
                                (open || given || (isOwn && macro->value >= 64)) && macro->value > 1 &&
                                !tested_.contains(macro);
            if (!read || !(isSize || (undefined && !tested_.contains(macro)))) {
                return;
            }
            draft_.adopt(macro, Role::Size);
        } else if (open || shapesWork || (isOwn && tested_.contains(macro))) {
            draft_.adopt(macro, Role::Parameter);
            draft_.tunables.back().launchOnly = !read;
            draft_.tunables.back().isSwitch = macro->value <= 1 && tested_.contains(macro) && !shapesWork;
        } else {
            return;
        }
        if (read) {
            draft_.macros.push_back(macro);
        }
        if (undefined && macro->role == Role::Parameter && !tested_.contains(macro)) {
            macro->guessed = true;
        }
    }

    /// An argument such as `block_size` says how to do the work, not how much there is.
    void adoptArguments() {
        for (Atom* size : std::vector(draft_.sizes)) {
            const bool shapesBlock = contains(inBlock_, size) && namedLikeBlock(size->name);
            const bool shapesLoops = draft_.kind == Draft::Kind::HostFunction &&
                                     nameHas(size->name, {"tile", "block", "chunk"}) &&
                                     !nameHas(size->name, {"blocks", "tiles", "chunks"});
            if (!size->isMacro && (shapesBlock || shapesLoops)) {
                if (size->guessed) {
                    size->value = shapesBlock && std::ranges::count(inBlock_, size) == 1 ? 256 : 16;
                }
                draft_.adopt(size, Role::Parameter);
            }
        }
    }

    /// The whole file is compiled, so the macros that its other kernels want must be defined too.
    void defineForOthers() {
        constexpr std::size_t mostOthers = 16;
        std::size_t others = 0;
        for (const Routine& other : program_.declarations().routines) {
            const bool isPeer = usesGrid(draft_.language()) ? other.attributes.kernel : other.name != "main";
            const auto isWanted = [&](const std::string& word) { return program_.wantsMacro(word); };
            if (&other == &draft_.routine || !isPeer || !draft_.sources.holds(other) ||
                std::ranges::none_of(other.words, isWanted) || ++others > mostOthers) {
                continue;
            }
            Interpreter interpreter(program_, draft_.algebra, Interpreter::Mode::Probe);
            interpreter.probe(other, {}, std::vector<Datum>(other.parameters.size()),
                              LaunchShape{{64, 2, 2}, {64, 2, 2}});
            for (const Atom* macro : interpreter.seen.undefined) {
                if (!contains(draft_.macros, macro)) {
                    addOnce(draft_.options, fmt::format("-D{}={}", macro->name, macro->value));
                    addOnce(draft_.guesses, fmt::format("{} is defined as {}, so that {} compiles.", macro->name,
                                                        macro->value, other.name));
                }
            }
        }
    }

    void findLibraries(const Observations& seen) {
        for (const Routine* routine : draft_.kind == Draft::Kind::Launcher ? program_.reachedFrom(draft_.routine)
                                                                           : std::vector<const Routine*>()) {
            for (const std::string& word : routine->words) {
                for (const char* library :
                     {"cublasLt", "cublas", "cufft", "cusparse", "cusolver", "cudnn", "hipblas", "rocblas"}) {
                    if (word.starts_with(library) && !program_.declarations().routinesByName.contains(word)) {
                        addOnce(draft_.libraries, library);
                    }
                }
                if (word.starts_with("cuTensorMap")) {
                    addOnce(draft_.libraries, "cuda");
                }
            }
        }
        if (draft_.kind == Draft::Kind::Launcher && seen.runs.empty()) {
            draft_.unseen = "what it launches could not be followed";
        }
    }

    Draft& draft_;
    SourceProgram& program_;
    const Preprocessor& text_;
    std::vector<Atom*> read_; ///< The macros that the compiled code uses.
    std::vector<Atom*> inBlock_;
    std::set<const Atom*> tested_;
    std::set<const Atom*> inPragma_;
};

} // namespace

void findTunables(Draft& draft) {
    TunableFinder(draft).find();
}

} // namespace tutti::evidence
