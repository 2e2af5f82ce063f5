#include "tune/explain/variant_diff.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "core/text_diff.h"
#include "device/source_text.h"
#include "store/summary.h"
#include "tune/explain/machine_code.h"
#include "tune/explain/profile.h"
#include "tune/inspection.h"

#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

/// Compilers name a file by its whole path, by its name alone, or under a folder of their own.
void linkToSources(VariantDiff& diff, const TuningTask& task) {
    const Path folder = weakly_canonical(absolute(task.folder));
    const std::vector<Path> files = task.kernel.files->files();
    std::map<std::string, std::string> names;
    const auto nameFor = [&](const Path& told) {
        auto file = std::ranges::find(files, (folder / told).lexically_normal());
        if (file == files.end()) {
            file = std::ranges::find(files, told.filename(), &Path::filename);
        }
        if (file == files.end()) {
            return told.filename().string();
        }
        const std::string name = file->lexically_relative(folder);
        std::istringstream text(readFile(*file, maxSourceBytes));
        std::vector<std::string>& lines = diff.sources[name] = {};
        for (std::string line; std::getline(text, line);) {
            lines.push_back(line);
        }
        return std::string(name);
    };
    for (Listing& listing : diff.listings) {
        for (Instruction& instruction : listing.instructions) {
            if (!names.contains(instruction.file)) {
                names[instruction.file] = nameFor(instruction.file);
            }
            instruction.file = names[instruction.file];
        }
    }
}

/// Registers and addresses differ nearly everywhere, so instructions are matched by their opcodes and source lines.
std::vector<VariantDiff::Row> aligned(const std::array<Listing, 2>& listings) {
    const auto keysOf = [](const Listing& listing) {
        return listOf(listing.instructions,
                      [](const Instruction& one) { return fmt::format("{} {}", one.opcode, one.line); });
    };
    std::vector<VariantDiff::Row> rows;
    std::array<std::size_t, 2> next{};
    std::size_t unpaired = 0; // The first row of the latest stretch that has only its left side.
    for (const char step : editScript(keysOf(listings[0]), keysOf(listings[1]))) {
        if (step == '=') {
            rows.emplace_back().places = {next[0]++, next[1]++};
            unpaired = rows.size();
        } else if (step == '-') {
            rows.emplace_back().places[0] = next[0]++;
        } else {
            rows.resize(std::max(rows.size(), unpaired + 1));
            rows[unpaired++].places[1] = next[1]++;
        }
    }
    return rows;
}

/// The operands that are plain numbers. Those of a branch are addresses.
std::vector<std::string_view> constantsOf(const Instruction& instruction) {
    static const Pattern number(R"([ ,][$#]?(-?(?:0x[0-9a-fA-F]+|[0-9][0-9.eE+-]*))(?=\s*(?:[,;]|$)))");
    std::vector<std::string_view> constants;
    const std::string_view text = instruction.kind == InstructionKind::Branch ? std::string_view() : instruction.text;
    for (auto match = number.find(text); match; match = number.find(text, match->at(1).end() - text.begin())) {
        constants.push_back(match->at(1));
    }
    return constants;
}

Table figureTable(const std::array<NamedValues, 2>& configurations, const std::array<VariantProfile, 2>& profiles) {
    Table table{{{"", Table::Unit::Text, "figure"},
                 {"Left", Table::Unit::Figure, "left"},
                 {"Right", Table::Unit::Figure, "right"}}};
    for (std::size_t i = 0; i < configurations[0].size(); ++i) {
        if (configurations[0][i] != configurations[1][i]) {
            table.add(
                {configurations[0][i].name, toText(configurations[0][i].value), toText(configurations[1][i].value)});
        }
    }
    const auto timeOf = [](const FullResult& result) -> std::string {
        if (!result.ok()) {
            return labelOf(result.status);
        }
        return result.samples.empty() ? "" : formatDuration(result.timing.median) + ' ' + formatSpread(result.timing);
    };
    if (const std::string left = timeOf(profiles[0].result), right = timeOf(profiles[1].result);
        !(left + right).empty()) {
        table.add({"time", left, right});
    }
    const std::vector<ProfileFigure> right = figuresOf(profiles[1]);
    for (const ProfileFigure& left : figuresOf(profiles[0])) {
        const ProfileFigure* other = findBy(right, &ProfileFigure::name, left.name);
        if (left.value > 0 || (other != nullptr && other->value > 0)) {
            table.add({left.name, left.text, other != nullptr ? other->text : ""});
        }
    }
    return table;
}

} // namespace

VariantDiff VariantDiff::of(const Project& project, const DiffRequest& request, const RunControl& control) {
    const auto inspect = [&](const NamedValues& values) {
        return Inspection(project, request.kernel, request.device, request.size, request.settings, values, control);
    };
    const Inspection left = inspect(request.values[0]);
    const Inspection right = inspect(request.values[1]);
    const TuningTask& task = left.task();
    const std::vector<Configuration> both{left.configuration(), right.configuration()};
    if (request.run && request.device.isPreset()) {
        throw Error::badInput("a preset can be compiled for, but nothing runs on it");
    }
    const TrialOptions inTurns{SpeedUp::fewestRounds, explainingCounters(request.device)};
    const std::vector<FullResult> results =
        request.run ? TrialRunner(request.device.id, project.folder(), control).run(task, both, inTurns).results
                    : std::vector{left.compile(), right.compile()};
    std::vector<MachineCode> codes = machineCodeOf(task, request.device, both, control);

    VariantDiff diff;
    for (std::size_t side = 0; side < 2; ++side) {
        diff.configurations.at(side) = withNames(task.space.parameters(), both[side]);
        diff.listings.at(side) = std::move(codes[side].listing);
        if (!codes[side].note.empty()) {
            addOnce(diff.notes, codes[side].note);
        }
    }
    linkToSources(diff, task);
    diff.rows = aligned(diff.listings);
    diff.figures = figureTable(diff.configurations, {VariantProfile(results[0], diff.listings[0], request.device),
                                                     VariantProfile(results[1], diff.listings[1], request.device)});
    if (!diff.rows.empty() && std::ranges::none_of(diff.listings[1].instructions, &Instruction::line)) {
        diff.notes.emplace_back("The compiler does not tell the instructions' source lines.");
    }
    if (!diff.rows.empty() && std::ranges::all_of(diff.rows, [&](const Row& row) { return diff.isSame(row); })) {
        diff.notes.emplace_back("Both have the same instructions, apart from registers and addresses.");
    }
    return diff;
}

const Instruction& VariantDiff::instructionOf(const Row& row) const {
    const std::size_t side = row.places[1] ? 1 : 0;
    return listings.at(side).instructions.at(row.places.at(side).value());
}

bool VariantDiff::isSame(const Row& row) const {
    if (!row.places[0] || !row.places[1]) {
        return false;
    }
    const Instruction& left = listings[0].instructions[*row.places[0]];
    const Instruction& right = listings[1].instructions[*row.places[1]];
    return left.opcode == right.opcode && (left.text == right.text || constantsOf(left) == constantsOf(right));
}

std::string VariantDiff::sourceLineOf(const Instruction& instruction) const {
    const auto file = sources.find(instruction.file);
    return file != sources.end() && instruction.line >= 1 && instruction.line <= std::ssize(file->second)
               ? trimmed(file->second[instruction.line - 1])
               : "";
}

Table VariantDiff::changesByLine() const {
    struct Line {
        const Instruction* sample = nullptr;
        std::array<std::int64_t, 2> counts{};
    };
    std::map<std::pair<std::string, int>, Line> byPlace;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const Instruction& instruction : listings.at(side).instructions) {
            Line& line = byPlace[{instruction.file, instruction.line}];
            line.sample = &instruction;
            ++line.counts.at(side);
        }
    }
    std::vector<Line> lines = listOf(byPlace, [](const auto& entry) { return entry.second; });
    std::erase_if(lines, [](const Line& line) { return line.counts[0] == line.counts[1] || line.sample->line == 0; });
    std::ranges::stable_sort(lines, std::greater(),
                             [](const Line& line) { return std::abs(line.counts[1] - line.counts[0]); });
    using enum Table::Unit;
    Table table{{{"File", Text, "file"},
                 {"Line", Figure, "line"},
                 {"Left", Count, "left"},
                 {"Right", Count, "right"},
                 {"Source", Text, "source"}}};
    for (const Line& line : lines) {
        table.add({line.sample->file, line.sample->line, line.counts[0], line.counts[1], sourceLineOf(*line.sample)});
    }
    return table;
}

std::string VariantDiff::text() const {
    constexpr std::size_t context = 3;
    constexpr std::size_t width = 56;
    std::string all;
    std::string heading;
    for (std::size_t place = 0; place < rows.size(); ++place) {
        const std::size_t first = place - std::min(place, context);
        const auto near = std::span(rows).subspan(first, std::min(rows.size(), place + context + 1) - first);
        if (std::ranges::all_of(near, [this](const Row& row) { return isSame(row); })) {
            all += all.ends_with("...\n") ? "" : "...\n";
            heading.clear();
            continue;
        }
        const Row& row = rows[place];
        const Instruction& main = instructionOf(row);
        if (const std::string own = fmt::format("{}:{}  {}\n", main.file, main.line, sourceLineOf(main));
            main.line > 0 && std::exchange(heading, own) != own) {
            all += own;
        }
        const auto side = [&](std::size_t which) {
            return row.places.at(which) ? listings.at(which).instructions[*row.places.at(which)].text : "";
        };
        const char* mark = !row.places[0] ? ">" : !row.places[1] ? "<" : isSame(row) ? " " : "|";
        all += fmt::format("    {0:<{1}.{1}} {2} {3}\n", side(0), width, mark, side(1));
    }
    return all;
}

} // namespace tutti
