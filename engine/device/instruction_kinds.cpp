// What each instruction does, in the instruction sets that Tutti reads, and the mix of those kinds in a listing.
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/listing.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <span>

namespace tutti {
namespace {

struct KindRule {
    KindRule(InstructionSet in, InstructionKind of, const char* start)
        : set(in), kind(of), pattern(fmt::format("^(?:{})", start)) {}

    InstructionSet set;
    InstructionKind kind;
    Pattern pattern;
};

/// The first rule that matches an instruction's start decides.
const auto& kindRules() {
    using enum InstructionKind;
    using Set = InstructionSet;
    static const KindRule rules[] = {
        {Set::Sass, Tensor, R"(\w*MMA\b)"},
        {Set::Sass, Local, R"((LDL|STL)\b)"},
        {Set::Sass, Shared, R"((LDS|STS|LDSM|STSM)\b)"},
        {Set::Sass, Atomic, R"((ATOM|RED)\w?\b)"},
        {Set::Sass, Load, R"((LDG|LD|LDGSTS|UTMALDG|UBLKCP|TEX|TLD)\b)"},
        {Set::Sass, Store, R"((STG|ST|UTMASTG)\b)"},
        {Set::Sass, DoubleArithmetic, R"(D(ADD|MUL|FMA|SETP)\b|F2F\S*F64)"},
        {Set::Sass, Arithmetic, R"((F(ADD|MUL|FMA|MNMX)|H(ADD|MUL|FMA)2|MUFU)\w*\b)"},
        {Set::Sass, Barrier, R"((BAR|MEMBAR|SYNCS)\b)"},
        {Set::Sass, Branch, R"((BRA|BRX|JMP|CALL|RET|EXIT)\b)"},

        {Set::Ptx, Tensor, R"((wmma\.mma|mma|wgmma\.mma_async|tcgen05\.mma)\b)"},
        {Set::Ptx, Local, R"((ld|st)\S*\.local)"},
        {Set::Ptx, Shared, R"((ld|st)\S*\.shared|(ld|st)matrix)"},
        {Set::Ptx, Other, R"((ld|st)\.(param|const))"},
        {Set::Ptx, Atomic, R"((atom|red)\.)"},
        {Set::Ptx, Load, R"(ldu?\.|cp\.async\.(ca|cg|bulk)|tex\.)"},
        {Set::Ptx, Store, R"(st\.)"},
        {Set::Ptx, DoubleArithmetic, R"((add|sub|mul|fma|mad|div|sqrt|rcp|cvt)\S*\.f64)"},
        {Set::Ptx, Arithmetic, R"((add|sub|mul|fma|mad|div|r?sqrt|rcp|min|max|ex2|lg2|sin|cos|tanh)\S*\.b?f(16|32))"},
        {Set::Ptx, Barrier, R"((bar|barrier|membar|mbarrier)\.)"},
        {Set::Ptx, Branch, R"((bra|call|ret|exit)\b)"},

        {Set::Amd, Tensor, R"(v_(s?mfma|wmma))"},
        {Set::Amd, Local, R"(scratch_|buffer_(load|store)\S* \S+ (off|v\d+), s\[0:3\])"},
        {Set::Amd, Shared, R"(ds_)"},
        {Set::Amd, Atomic, R"((global|flat|buffer)_atomic)"},
        {Set::Amd, Load, R"((global|flat|buffer)_load)"},
        {Set::Amd, Store, R"((global|flat|buffer)_store)"},
        {Set::Amd, DoubleArithmetic, R"(v_\w+_f64)"},
        {Set::Amd, Arithmetic, R"(v_(?!cmp|cvt)\w+_f(16|32))"},
        {Set::Amd, Barrier, R"(s_barrier)"},
        {Set::Amd, Branch, R"(s_(c?branch|endpgm|swappc|setpc))"},

        {Set::X86, Arithmetic, R"(v?(add|sub|mul|div|sqrt|min|max|rcp\d*|rsqrt\d*|fn?m(add|sub)\d+)p[sdh]\b)"},
        {Set::X86, Arithmetic, R"(v?(p(add|sub|mul|madd|dp|min|max|s[lr][la]|or|and|ternlog)|dpbf16))"},
        {Set::X86, ScalarArithmetic, R"(v?(add|sub|mul|div|sqrt|min|max|rcp\d*|rsqrt\d*|fn?m(add|sub)\d+)s[sdh]\b)"},
        {Set::X86, Tensor, R"(tdp)"},
        {Set::X86, Atomic, R"(lock\b)"},
        {Set::X86, Local, R"(v?mov\w*\s.*(%[xyz]mm.*\(%r[sb]p\)|\(%r[sb]p\).*%[xyz]mm))"},
        {Set::X86, Store, R"(v?(mov|p?scatter)\w*\s.*\)(\s*\{%k\d\})?$)"},
        {Set::X86, Load, R"(v?(mov|p?broadcast|p?gather|insert)\w*\s.*\()"},
        {Set::X86, Branch, R"(j\w+\b|call|ret)"}};
    return rules;
}

/// In SASS and PTX. An access that names no width moves 4 bytes.
int bytesMovedBy(const Instruction& instruction) {
    static const Pattern width(R"((?:\.v([248]))?\.[bfusUS]?(8|16|32|64|128|256)\b)");
    const auto match = width.find(instruction.opcode);
    if (!match) {
        return 4;
    }
    const int lanes = match->at(1).empty() ? 1 : match->at(1).front() - '0';
    return lanes * std::stoi(std::string(match->at(2))) / 8;
}

/// On x86, arithmetic can have an operand in memory too. Constants and the stack stay in the cache.
bool mayWaitForMemory(InstructionSet set, const Instruction& instruction) {
    using enum InstructionKind;
    static const Pattern operand(R"(\((%r(ip|sp)\))?)");
    if (set != InstructionSet::X86) {
        return contains(std::array{Load, Store, Local, Atomic}, instruction.kind);
    }
    const auto found = operand.find(instruction.text);
    return found && found->at(1).empty() && !instruction.opcode.starts_with("lea");
}

/// A function of the C library stands for many instructions. Integer ones count little, since most only make addresses.
double arithmeticIn(const Instruction& instruction) {
    using enum InstructionKind;
    static const Pattern function(
        R"(<(_ZGV\w+|(a?(sin|cos|tan)h?|sincos|atan2|exp(2|m1)?|log(2|10|1p)?|pow|cbrt|erfc?|hypot|fmod)f?)[@>])");
    if (instruction.kind == Branch) {
        return function.find(instruction.text) ? 20 : 0;
    }
    if (instruction.kind == Other) {
        return 0.25;
    }
    return contains(std::array{Arithmetic, ScalarArithmetic, DoubleArithmetic, Tensor}, instruction.kind) ? 1 : 0;
}

/// The longest of the most deeply nested loops. It is empty if there is none.
std::span<const Instruction> mainLoopOf(const Listing& listing) {
    const auto rank = [](std::span<const Instruction> loop) {
        return std::pair(loop.empty() ? 0 : loop.front().loops, loop.size());
    };
    const auto end = listing.instructions.end();
    std::span<const Instruction> main;
    for (auto last = listing.instructions.begin(); last != end;) {
        const auto first = std::ranges::find(last, end, true, &Instruction::inInnermostLoop);
        last = std::ranges::find(first, end, false, &Instruction::inInnermostLoop);
        main = std::ranges::max(main, std::span(first, last), {}, rank);
    }
    return main;
}

double arithmeticPerAccessOf(const Listing& listing) {
    double arithmetic = 0;
    double accesses = 0;
    for (const Instruction& instruction : mainLoopOf(listing)) {
        arithmetic += arithmeticIn(instruction);
        accesses += mayWaitForMemory(listing.set, instruction) ? 1 : 0;
    }
    return arithmetic / std::max(accesses, 0.1);
}

} // namespace

const char* labelOf(InstructionKind kind) {
    constexpr std::array labels{"arithmetic", "scalar arithmetic", "float64 arithmetic", "tensor cores", "loads",
                                "stores",     "shared memory",     "local memory",       "atomics",      "barriers",
                                "branches",   "integer and other"};
    static_assert(labels.size() == instructionKinds);
    return labels.at(static_cast<std::size_t>(kind));
}

InstructionKind kindOfInstruction(InstructionSet set, const std::string& text) {
    for (const KindRule& rule : kindRules()) {
        if (rule.set == set && rule.pattern.find(text)) {
            return rule.kind;
        }
    }
    return InstructionKind::Other;
}

InstructionMix InstructionMix::of(const Listing& listing) {
    static const Pattern threads("GOMP_|__kmpc_|pthread_create|_M_start_thread|tbb");
    InstructionMix mix{.count = listing.instructions.size()};
    if (listing.set != InstructionSet::Other) {
        mix.arithmeticPerAccess = arithmeticPerAccessOf(listing);
    }
    double total = 0;
    for (const Instruction& instruction : listing.instructions) {
        const double weight = instruction.inInnermostLoop ? 64 : instruction.loops > 0 ? 8 : 1;
        mix.shares.at(static_cast<std::size_t>(instruction.kind)) += weight;
        total += weight;
        if (instruction.kind == InstructionKind::Load) {
            mix.widestLoad = std::max(mix.widestLoad, bytesMovedBy(instruction));
        } else if (instruction.kind == InstructionKind::Store) {
            mix.widestStore = std::max(mix.widestStore, bytesMovedBy(instruction));
        } else if (instruction.kind == InstructionKind::Branch && threads.find(instruction.text)) {
            mix.startsThreads = true;
        } else if (instruction.kind == InstructionKind::Arithmetic && instruction.loops > 0 &&
                   listing.set == InstructionSet::X86) {
            const auto uses = [&](const char* registers) {
                return instruction.text.find(registers) != std::string::npos;
            };
            mix.vectorBytes = std::max(mix.vectorBytes, uses("zmm") ? 64 : uses("ymm") ? 32 : 16);
        }
    }
    for (double& share : mix.shares) {
        share /= std::max(total, 1.0);
    }
    return mix;
}

std::string InstructionMix::describe() const {
    std::array<std::size_t, instructionKinds> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [this](std::size_t kind) { return shares.at(kind); });
    std::vector<std::string> parts;
    for (const std::size_t kind : order) {
        if (shares.at(kind) >= 0.02) {
            parts.push_back(
                fmt::format("{:.0f}% {}", 100 * shares.at(kind), labelOf(static_cast<InstructionKind>(kind))));
        }
    }
    return fmt::format("{}: {}", counted(count, "instruction"), join(parts, ", "));
}

} // namespace tutti
