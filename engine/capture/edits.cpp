#include "capture/edits.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/source_text.h"
#include "device/symbol_names.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

std::string shownPath(const Path& file) {
    return std::ranges::min({file.string(), proximate(file).string()}, {}, &std::string::size);
}

class EditFinder {
public:
    EditFinder(const PlannedSwap& planned, const CaptureRecord& record)
        : planned_(planned), task_(planned.task), record_(record), winner_(task_.variant(planned.winner)),
          usual_(task_.variant(task_.baseConfiguration({}))), original_(planned.swap.pattern),
          name_(FunctionName::of(original_.function).bare()) {}

    std::vector<std::string> find() && {
        if (winner_.language == Language::Triton) {
            addTritonLaunch();
            return std::move(edits_);
        }
        addReplacement();
        for (const NamedValue& define : winner_.defines) {
            if (const Value* usual = findValue(usual_.defines, define.name);
                usual == nullptr || *usual != define.value) {
                addMacro(define);
            }
        }
        if (winner_.options != usual_.options) {
            edits_.push_back("Compile it with: " + shellLine(winner_.options));
        }
        addLaunch();
        if (winner_.defines != usual_.defines) {
            edits_.push_back(
                fmt::format("Only {} was verified with these macros' new values. See what else uses them.", name_));
        }
        return std::move(edits_);
    }

private:
    struct Line {
        std::string place;
        Pattern::Match match;
    };

    bool isCopy(const Path& file) const {
        return winner_.language == Language::OpenCl &&
               file == weakly_canonical(task_.folder / (original_.function + ".cl"));
    }

    /// The matches in all of the kernel's files.
    std::vector<Line> linesWith(const Pattern& pattern) {
        std::vector<Line> lines;
        for (const Path& file : task_.kernel.files->files()) {
            const std::string& text = texts_.try_emplace(file, readFile(file, maxSourceBytes)).first->second;
            for (auto match = pattern.find(text); match;
                 match = pattern.find(text, match->front().end() - std::string_view(text).begin())) {
                const auto number = std::count(text.data(), match->front().data(), '\n') + 1;
                lines.push_back({isCopy(file) ? fmt::format("line {} of the program's OpenCL source", number)
                                              : fmt::format("{}:{}", shownPath(file), number),
                                 *match});
            }
        }
        return lines;
    }

    /// The user may have changed the copy of an OpenCL source, or written another kernel.
    void addReplacement() {
        const Path file = weakly_canonical(task_.folder / winner_.file);
        const Path pristine = task_.folder / "original/kernel.cl";
        std::error_code absent;
        const bool wasEdited = isCopy(file) && exists(pristine, absent) &&
                               readFile(file, maxSourceBytes) != readFile(pristine, maxSourceBytes);
        if (wasEdited || FunctionName::of(winner_.name()).bare() != name_) {
            edits_.push_back(fmt::format("Put {}, as {} has it, in the place of the program's {}.", winner_.name(),
                                         shownPath(file), name_));
        }
    }

    void addMacro(const NamedValue& define) {
        const std::string value = toMacroBody(define.value);
        const std::vector<Line> lines = linesWith(
            Pattern(R"((?m)^([ \t]*#[ \t]*define[ \t]+\Q)" + define.name + R"(\E[ \t]+)(.*?)([ \t]*(/[/*].*)?)\r?$)"));
        const bool isInOptions = Pattern(R"(-D\s*\Q)" + define.name + R"(\E\b)").find(record_.options).has_value();
        if (isInOptions || lines.empty()) {
            edits_.push_back(
                fmt::format("{} -D{}={}",
                            winner_.language == Language::OpenCl ? "Give clBuildProgram the option" : "Compile it with",
                            define.name, value));
            return;
        }
        const Line& line = lines.front();
        edits_.push_back(fmt::format("In {}:\n- {}\n+ {}", line.place, trimmed(line.match[0]),
                                     trimmed(fmt::format("{}{}{}", line.match[1], value, line.match[3]))));
    }

    /// As the program's call has it.
    std::string callWith(const Launch& launch, const std::string& function) const {
        const auto listed = [&](const std::array<std::size_t, 3>& sizes) {
            return fmt::format("{}", fmt::join(std::span(sizes).first(launch.dimensions), ", "));
        };
        if (winner_.language == Language::OpenCl) {
            std::array<std::size_t, 3> global{};
            std::ranges::transform(launch.grid, launch.block, global.begin(), std::multiplies());
            return fmt::format("global size {{{}}}, local size {}", listed(global),
                               launch.anyBlock ? "NULL" : "{" + listed(launch.block) + "}");
        }
        const auto extent = [&](const std::array<std::size_t, 3>& sizes) {
            return launch.dimensions > 1 ? "dim3(" + listed(sizes) + ")" : listed(sizes);
        };
        return fmt::format("{}<<<{}, {}{}>>>{}", function, extent(launch.grid), extent(launch.block),
                           launch.sharedBytes > 0 ? fmt::format(", {}", launch.sharedBytes) : "",
                           launch.blocksPerCluster() > 1 ? " in clusters of " + listed(launch.cluster) : "");
    }

    /// The formulas of the grid, for the program's other sizes.
    std::string ruleOfGrid() const {
        const LaunchFormulas& formulas = task_.kernel.steps.front().launch;
        const std::string extents = join(listOf(formulas.extent, &Formula::text), ", ");
        NamedValues used = task_.size;
        append(used, withNames(task_.space.parameters(), planned_.winner));
        std::erase_if(used,
                      [&](const NamedValue& one) { return !Pattern(R"(\b\Q)" + one.name + R"(\E\b)").find(extents); });
        return used.empty() ? ""
                            : fmt::format("\n  {}, with {}",
                                          formulas.extentInThreads
                                              ? "The threads are " + extents + ", rounded up to whole blocks"
                                              : "The blocks are " + extents,
                                          toText(used));
    }

    void addLaunch() {
        Launch launch = winner_.steps.front().launch;
        launch.dimensions = std::max(launch.dimensions, original_.launch.dimensions);
        const std::string before = callWith(original_.launch, FunctionName::of(original_.function).instance());
        const std::string after = callWith(launch, FunctionName::of(winner_.name()).instance());
        const bool isSame = callWith(original_.launch, usual_.name()) == callWith(launch, winner_.name());
        if (!isSame) {
            const std::vector<Line> calls = linesWith(Pattern(R"(\b\Q)" + name_ + R"(\E\s*(<[^;{}]*>)?\s*<<<)"));
            const std::string place = calls.empty() ? fmt::format("Where the program launches {}", name_)
                                                    : "In " + join(listOf(calls, &Line::place), " and ");
            edits_.push_back(fmt::format("{}:\n- {}\n+ {}{}", place, before, after, ruleOfGrid()));
        }
        for (std::size_t place = 0; place < winner_.arguments.size(); ++place) {
            if (const std::string& text = winner_.arguments[place].value.text;
                text != usual_.arguments[place].value.text) {
                edits_.push_back(
                    fmt::format("Pass it {}, where the program passes {}.", text, usual_.arguments[place].value.text));
            }
        }
    }

    void addTritonLaunch() {
        const auto optionsIn = [this](const Configuration& configuration) {
            return join(listOf(withNames(task_.space.parameters(), configuration),
                               [](const NamedValue& one) { return one.name + "=" + toPython(one.value); }),
                        ", ");
        };
        const auto gridOf = [](const KernelSpec& spec) {
            return fmt::format("({})", fmt::join(spec.steps.front().launch.grid, ", "));
        };
        if (const Configuration usual = task_.baseConfiguration({}); usual != planned_.winner) {
            edits_.push_back(fmt::format(
                "Where the program launches {}, or as a triton.Config of its tuner:\n- grid {}, {}\n+ grid {}, {}",
                name_, gridOf(usual_), optionsIn(usual), gridOf(winner_), optionsIn(planned_.winner)));
        }
    }

    const PlannedSwap& planned_;
    const TuningTask& task_;
    const CaptureRecord& record_;
    KernelSpec winner_;
    KernelSpec usual_;
    const probe::LaunchPattern& original_;
    std::string name_;
    std::map<Path, std::string> texts_;
    std::vector<std::string> edits_;
};

} // namespace

std::vector<std::string> editsFor(const PlannedSwap& planned, const CaptureRecord& record) {
    return EditFinder(planned, record).find();
}

} // namespace tutti::capture
