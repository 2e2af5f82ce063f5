#include "device/listing.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace tutti {
namespace {

template <typename Number>
Number numberIn(std::string_view digits, int base) {
    Number number{};
    std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return number;
}

/// Collects the functions of a listing, whatever its syntax, and finds their loops.
class ListingBuilder {
public:
    explicit ListingBuilder(InstructionSet set) : set_(set) {}

    void beginFunction(std::string_view name, bool isKernel = true) {
        functions_.push_back({std::string(name), isKernel});
        setPlace({}, 0);
    }
    void setPlace(std::string_view file, int line) {
        file_ = file;
        line_ = line;
    }
    /// It names the next instruction.
    void addLabel(std::string label) {
        if (!functions_.empty()) {
            functions_.back().labels[std::move(label)] = functions_.back().instructions.size();
        }
    }

    /// `target` is the label to which it may jump.
    void add(std::string_view written, const std::string& target) {
        static const Pattern spaces(R"(\s+)");
        static const Pattern predicate(R"(^@\S+ )");
        const std::string text = trimmed(spaces.replace(written, [](const Pattern::Match& /*match*/) { return " "; }));
        const std::string bare = predicate.replace(text, [](const Pattern::Match& /*match*/) { return ""; });
        const std::string opcode = bare.substr(0, bare.find(' '));
        const bool isPadding = lowerCase(bare).find("nop") != std::string::npos || opcode == "s_code_end" ||
                               opcode == "int3" || bare == "xchg %ax,%ax";
        if (functions_.empty() || opcode.empty() || isPadding) {
            return;
        }
        Function& function = functions_.back();
        const InstructionKind kind = kindOfInstruction(set_, bare);
        if (const auto start = function.labels.find(target);
            start != function.labels.end() && !opcode.starts_with("call")) {
            if (start->second == function.instructions.size()) {
                return; // A jump to itself pads the end of a kernel.
            }
            // A rare path, behind the function's return, may repeat the jump that closes its loop.
            const auto known = function.loops.find(start->second);
            if (known == function.loops.end() || known->second > function.lastReturn) {
                function.loops[start->second] = function.instructions.size();
            }
        }
        if (text.starts_with("ret") || text == "EXIT" || text == "s_endpgm") {
            function.lastReturn = function.instructions.size();
        }
        function.instructions.push_back({text, opcode, kind, file_, line_});
    }

    Listing finish(const std::vector<std::string>& entries) && {
        const auto isEntry = [&](const Function& function) { return contains(entries, function.name); };
        const auto hasLines = [](const Function& function) {
            return std::ranges::any_of(function.instructions, [](const Instruction& one) { return one.line > 0; });
        };
        if (std::ranges::any_of(functions_, isEntry)) {
            std::erase_if(functions_, [&](const Function& one) { return one.isKernel && !isEntry(one); });
        }
        if (std::ranges::any_of(functions_, hasLines)) {
            std::erase_if(functions_, std::not_fn(hasLines));
        }
        Listing listing{set_};
        for (Function& function : functions_) {
            markLoops(function);
            append(listing.instructions, std::move(function.instructions));
        }
        return listing;
    }

private:
    struct Function {
        std::string name;
        bool isKernel = true;
        std::vector<Instruction> instructions;
        std::map<std::string, std::size_t> labels;
        std::map<std::size_t, std::size_t> loops; ///< The place of each loop's last instruction, by that of its first.
        std::size_t lastReturn = 0;
    };

    /// Compilers move rare paths to a function's end, from where they jump back. Such jumps cross the real loops, or
    /// have no condition, and are left out.
    static void markLoops(Function& function) {
        struct OpenLoop {
            std::size_t first;
            std::size_t last;
            bool isInnermost = true;
        };
        std::vector<Instruction>& instructions = function.instructions;
        std::vector<OpenLoop> open;
        for (std::size_t place = 0; place < instructions.size(); ++place) {
            if (const auto loop = function.loops.find(place); loop != function.loops.end()) {
                const std::string& jump = instructions[loop->second].text;
                const bool always = jump.starts_with("jmp") || jump.starts_with("s_branch");
                if (!always && (open.empty() || loop->second <= open.back().last)) {
                    if (!open.empty()) {
                        open.back().isInnermost = false;
                    }
                    open.push_back({place, loop->second});
                }
            }
            instructions[place].loops = static_cast<int>(open.size());
            for (; !open.empty() && open.back().last == place; open.pop_back()) {
                for (std::size_t inside = open.back().first; open.back().isInnermost && inside <= place; ++inside) {
                    instructions[inside].inInnermostLoop = true;
                }
            }
        }
    }

    InstructionSet set_;
    std::vector<Function> functions_;
    std::string file_;
    int line_ = 0;
};

std::vector<std::string_view> linesOfListing(std::string_view text) {
    constexpr std::size_t longestLine = 1 << 16;
    std::vector<std::string_view> lines;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        lines.push_back(text.substr(start, std::min(end - start, longestLine)));
        start = end + 1;
    }
    return lines;
}

std::string firstGroupOf(const Pattern& pattern, std::string_view text) {
    const auto match = pattern.find(text);
    return match ? std::string(match->at(1)) : "";
}

void readSass(std::string_view text, ListingBuilder& builder) {
    static const Pattern function(R"(^\.text\.(\S+):)");
    static const Pattern place(R"re(^\s*//## File "([^"]*)", line (\d+))re");
    static const Pattern label(R"(^(\.L\w+):)");
    static const Pattern instruction(R"(^\s*/\*[0-9a-f]+\*/([^;]*);)");
    static const Pattern target(R"(BRA[^`]*`\((\.L\w+)\))");
    for (const std::string_view line : linesOfListing(text)) {
        if (const auto code = instruction.find(line)) {
            builder.add(code->at(1), firstGroupOf(target, line));
        } else if (const auto source = place.find(line)) { // For inlined code, the outermost call comes last.
            builder.setPlace(source->at(1), numberIn<int>(source->at(2), 10));
        } else if (const auto name = label.find(line)) {
            builder.addLabel(std::string(name->at(1)));
        } else if (const auto start = function.find(line)) {
            builder.beginFunction(start->at(1));
        }
    }
}

void readPtx(std::string_view text, ListingBuilder& builder) {
    static const Pattern file(R"re(^\s*\.file\s+(\d+)\s+"([^"]*)")re");
    static const Pattern function(R"(\.(entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+))");
    static const Pattern place(R"(^\s*\.loc\s+(\d+)\s+(\d+))");
    static const Pattern label(R"(^\s*([\w$]+):)");
    static const Pattern instruction(R"(^\s*([@a-z][^;]*);)");
    static const Pattern target(R"(\bbra\S*\s+([\w$]+))");
    const std::vector<std::string_view> lines = linesOfListing(text);
    std::map<std::string_view, std::string_view> files;
    for (const std::string_view line : lines) {
        if (const auto named = file.find(line)) {
            files[named->at(1)] = named->at(2);
        }
    }
    for (const std::string_view line : lines) {
        if (const auto start = function.find(line)) {
            builder.beginFunction(start->at(2), start->at(1) == "entry");
        } else if (const auto source = place.find(line)) {
            builder.setPlace(files[source->at(1)], numberIn<int>(source->at(2), 10));
        } else if (const auto name = label.find(line)) {
            builder.addLabel(std::string(name->at(1)));
        } else if (const auto code = instruction.find(line)) {
            builder.add(code->at(1), firstGroupOf(target, line));
        }
    }
}

/// GNU's and LLVM's. For AMD's GPUs, LLVM puts the address in a comment after the instruction.
void readObjdump(std::string_view text, ListingBuilder& builder) {
    static const Pattern function(R"(^([0-9a-f]+) <(.*)>:$)");
    static const Pattern place(R"(^(?:; )?([^\s;].*):(\d+)(?: \(discriminator \d+\))?$)");
    static const Pattern addressFirst(R"(^ *([0-9a-f]+):\s+([^#]*))");
    static const Pattern addressLast(R"(^\t([^/]*)// *([0-9A-F]+):)");
    static const Pattern target(R"(^[^#]*<.*\+0x([0-9a-f]+)>)");
    static const Pattern jumpAddress(R"((?:0x)?[0-9a-f]+ <([^+]*)\+0x)");
    std::uint64_t start = 0;
    const auto add = [&](std::string_view address, std::string_view code, std::string_view line) {
        builder.addLabel(std::to_string(numberIn<std::uint64_t>(address, 16) - start));
        const std::string offset = firstGroupOf(target, line);
        builder.add(jumpAddress.replace(code, [](const Pattern::Match& /*match*/) { return "<+0x"; }),
                    offset.empty() ? "" : std::to_string(numberIn<std::uint64_t>(offset, 16)));
    };
    for (const std::string_view line : linesOfListing(text)) {
        if (const auto name = function.find(line)) {
            start = numberIn<std::uint64_t>(name->at(1), 16);
            builder.beginFunction(name->at(2));
        } else if (const auto amd = addressLast.find(line)) {
            add(amd->at(2), amd->at(1), line);
        } else if (const auto code = addressFirst.find(line)) {
            add(code->at(1), code->at(2), line);
        } else if (const auto source = place.find(line)) {
            builder.setPlace(source->at(1), numberIn<int>(source->at(2), 10));
        }
    }
}

InstructionSet instructionSetOf(std::string_view text) {
    const auto has = [&](const char* sign) { return text.find(sign) != std::string_view::npos; };
    if (has("\n.text.")) {
        return InstructionSet::Sass;
    }
    if (has(".address_size")) {
        return InstructionSet::Ptx;
    }
    if (has("s_endpgm")) {
        return InstructionSet::Amd;
    }
    return has("%r") ? InstructionSet::X86 : InstructionSet::Other;
}

} // namespace

const char* nameOf(InstructionSet set) {
    constexpr std::array names{"SASS", "PTX", "AMD's ISA", "x86", "machine code"};
    return names.at(static_cast<std::size_t>(set));
}

Listing Listing::parse(std::string_view text, const std::vector<std::string>& entries) {
    const InstructionSet set = instructionSetOf(text);
    ListingBuilder builder(set);
    if (set == InstructionSet::Sass) {
        readSass(text, builder);
    } else if (set == InstructionSet::Ptx) {
        readPtx(text, builder);
    } else {
        readObjdump(text, builder);
    }
    return std::move(builder).finish(entries);
}

} // namespace tutti
