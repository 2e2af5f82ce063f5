#include "trace/building/families.h"

#include <map>
#include <unordered_map>

namespace tutti::trace {
namespace {

constexpr std::string_view decimalDigits = "0123456789";
constexpr std::string_view anyId = "*";
/// A number is an id if it takes this many values, each used about once. "Layer 7" comes again in every step.
constexpr std::size_t fewestValues = 10;
constexpr std::size_t mostUses = 2;

/// Puts `replacement` for each `prefix` that is followed by at least `fewest` of those digits, and for the digits.
void replaceIds(std::string& name, std::string_view prefix, std::string_view digits, std::size_t fewest,
                std::string_view replacement) {
    std::string kept;
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = name.find(prefix, at)) != name.npos;) {
        const std::size_t first = at + prefix.size();
        const std::size_t end = std::min(name.find_first_not_of(digits, first), name.size());
        if (end - first >= fewest) {
            kept.append(name, copied, at - copied).append(replacement);
            copied = end;
        }
        at = end;
    }
    if (copied > 0) {
        name = kept.append(name, copied);
    }
}

/// Without the ids that profilers are known to write.
std::string withoutKnownIds(const Label& label) {
    std::string name = label.name;
    if (label.kind != Kind::Kernel) {
        replaceIds(name, ", op_id = ", decimalDigits, 1, ""); // PyTorch's emit_nvtx().
        replaceIds(name, ", seq = ", decimalDigits, 1, "");
        replaceIds(name, " at 0x", "0123456789abcdefABCDEF", 4, ""); // Python's objects.
        replaceIds(name, "ProfilerStep#", decimalDigits, 1, "ProfilerStep");
        name.resize(std::min({name.size(), name.find(", sizes = ["), name.find(", input_op_ids = [")}));
    }
    return name;
}

/// The name with a mark for its last number, if that is a word of its own. Numbers in a kernel's symbol are no ids.
std::optional<std::string> withoutLastNumber(const std::string& name, Kind kind) {
    const std::size_t last = name.find_last_of(decimalDigits);
    const std::size_t before = last == name.npos ? last : name.find_last_not_of(decimalDigits, last);
    if (before == name.npos) {
        return std::nullopt;
    }
    const bool isSymbol = kind == Kind::Kernel && (last + 1 < name.size() || name.find_first_of("<(") != name.npos);
    const std::string_view separators = kind == Kind::Kernel ? " #" : " #=:_-/[";
    if (isSymbol || separators.find(name[before]) == separators.npos) {
        return std::nullopt;
    }
    return name.substr(0, before + 1).append(anyId).append(name, last + 1);
}

std::vector<std::size_t> usesOfLabels(const Trace& trace) {
    std::vector<std::size_t> uses(trace.labels.size());
    for (const Lane& lane : trace.lanes) {
        for (const Slice& slice : lane.slices) {
            ++uses[slice.label];
        }
    }
    return uses;
}

void maskOtherIds(const Trace& trace, std::vector<std::string>& names) {
    std::unordered_map<std::string, std::vector<LabelId>> alike;
    for (LabelId label = 0; label < names.size(); ++label) {
        if (names[label] != trace.labels[label].name) {
            continue;
        }
        if (const auto masked = withoutLastNumber(names[label], trace.labels[label].kind)) {
            alike[*masked].push_back(label);
        }
    }
    std::erase_if(alike, [](const auto& entry) { return entry.second.size() < fewestValues; });
    const std::vector<std::size_t> uses = alike.empty() ? std::vector<std::size_t>() : usesOfLabels(trace);
    for (const auto& [masked, labels] : alike) {
        std::size_t all = 0;
        for (const LabelId label : labels) {
            all += uses[label];
        }
        if (all <= mostUses * labels.size() * std::max<std::size_t>(trace.ranks.size(), 1)) {
            for (const LabelId label : labels) {
                names[label] = masked;
            }
        }
    }
}

} // namespace

void findFamilies(Trace& trace) {
    std::vector<std::string> names;
    names.reserve(trace.labels.size());
    for (const Label& label : trace.labels) {
        names.push_back(withoutKnownIds(label));
    }
    maskOtherIds(trace, names);

    trace.families.clear();
    std::map<Kind, std::unordered_map<std::string_view, FamilyId>> known;
    for (LabelId id = 0; id < names.size(); ++id) {
        Label& label = trace.labels[id];
        const auto [entry, isNew] = known[label.kind].try_emplace(names[id], trace.families.size());
        if (isNew) {
            trace.families.push_back({names[id], label.kind, label.isCollective});
        }
        label.family = entry->second;
    }
}

} // namespace tutti::trace
