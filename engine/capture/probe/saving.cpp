#include "capture/probe/saving.h"

#include "capture/probe/private_file.h"
#include "core/encoding.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/sizes.h"

namespace tutti::probe {
namespace {

constexpr std::size_t pieceBytes = std::size_t{32} << 20;
constexpr std::size_t mostRegions = 100'000;

void checkLimit(std::uint64_t bytes) {
    if (bytes > order()->mostBytes) {
        throw Error::badInput(fmt::format("the launch reaches {} of memory, and the limit is {}; choose a smaller "
                                          "launch, or raise --limit",
                                          formatBytes(bytes), formatBytes(order()->mostBytes)));
    }
}

/// What the kernel touches, if that is known and is much less than the allocation, or the allocation is shared.
Allocation partThatMatters(const ProgramLaunch& launch, const Allocation& whole, Address pointer,
                           const std::optional<std::uint64_t>& reach) {
    constexpr std::uint64_t worthCutting = 1 << 16;
    std::size_t users = 0;
    for (const Parameter& parameter : launch.parameters) {
        users += std::ranges::count(parameter.pointers, whole.start, [](const auto& one) { return one.second.start; });
    }
    if (!reach || *reach > whole.end() - pointer || (users == 1 && whole.bytes - *reach < worthCutting)) {
        return whole;
    }
    return {pointer, *reach, whole.kind};
}

} // namespace

LaunchSaver::LaunchSaver(const WantedLaunch& wanted, ProgramLaunch launch, std::vector<Address> variables,
                         std::unique_ptr<ProgramMemory> memory)
    : wanted_(wanted), memory_(std::move(memory)), variables_(std::move(variables)), saved_{std::move(launch)} {
    memory_->settle();
    addParameters();
    while (!unscanned_.empty()) {
        const Allocation next = unscanned_.back();
        unscanned_.pop_back();
        followPointers(next);
    }
    mergeRegions();
    checkRoom();
    for (std::size_t number = 0; number < saved_.regions.size(); ++number) {
        hashes_.push_back(save(number, ".before"));
    }
}

void LaunchSaver::addParameters() {
    std::vector<Parameter>& parameters = saved_.launch.parameters;
    for (std::size_t place = 0; place < variables_.size(); ++place) {
        memory_->read(variables_[place], parameters[parameters.size() - variables_.size() + place].bytes);
    }
    for (Parameter& parameter : parameters) {
        for (std::size_t position = 0; position + sizeof(Address) <= parameter.bytes.size();
             position += sizeof(Address)) {
            const Address word = parameter.wordAt(position);
            std::optional<Allocation> target = memory_->allocationAt(word);
            if (!target) { // The end of a range is one past its last byte.
                target = memory_->allocationAt(word - 1);
            }
            if (target) {
                parameter.pointers[position] = *target;
            }
        }
    }
    for (std::size_t place = 0; place < parameters.size(); ++place) {
        for (const auto& [position, whole] : parameters[place].pointers) {
            const auto found = std::ranges::find(wanted_.hints, std::pair(place, position), [](const PointerHint& one) {
                return std::pair(one.parameter, one.position);
            });
            if (found == wanted_.hints.end()) {
                add({whole}, true);
            } else {
                add({partThatMatters(saved_.launch, whole, parameters[place].wordAt(position), found->reach)},
                    found->leadsToPointers);
            }
        }
    }
}

void LaunchSaver::add(const SavedRegion& region, bool mayHoldPointers) {
    checkLimit(region.memory.bytes);
    if (found_.try_emplace({region.memory.start, region.memory.bytes}, region).second && mayHoldPointers &&
        saved_.launch.language == Language::Cuda) {
        unscanned_.push_back(region.memory);
    }
    if (found_.size() > mostRegions) {
        throw Error::badInput(fmt::format("the launch reaches more than {} allocations", mostRegions));
    }
}

template <typename Take>
void LaunchSaver::readInPieces(const Allocation& memory, Take take) {
    for (Address start = memory.start; start < memory.end(); start += piece_.size()) {
        piece_.resize(std::min<std::uint64_t>(pieceBytes, memory.end() - start));
        memory_->read(start, piece_);
        take(start);
    }
}

void LaunchSaver::followPointers(const Allocation& memory) {
    const std::uint64_t unaligned = std::min(-memory.start % sizeof(Address), memory.bytes);
    Allocation latest;
    readInPieces({memory.start + unaligned, memory.bytes - unaligned}, [&](Address start) {
        for (std::size_t position = 0; position + sizeof(Address) <= piece_.size(); position += sizeof(Address)) {
            Address word = 0;
            std::memcpy(&word, &piece_[position], sizeof word);
            if (word - latest.start < latest.bytes) {
                continue;
            }
            if (const std::optional<Allocation> target = memory_->allocationAt(word)) {
                latest = *target;
                found_.at({memory.start, memory.bytes}).holdsPointers = true;
                add({.memory = latest, .reachedFrom = start + position}, true);
            }
        }
    });
}

void LaunchSaver::mergeRegions() {
    std::vector<SavedRegion>& regions = saved_.regions;
    for (const auto& [key, region] : found_) {
        if (regions.empty() || regions.back().memory.end() <= region.memory.start) {
            regions.push_back(region);
            regions.back().lead = region.memory.start % memory_->alignment();
            continue;
        }
        SavedRegion& last = regions.back();
        last.memory.bytes = std::max(last.memory.end(), region.memory.end()) - last.memory.start;
        last.holdsPointers = last.holdsPointers || region.holdsPointers;
        if (!region.reachedFrom) {
            last.reachedFrom.reset();
        }
    }
}

void LaunchSaver::checkRoom() const {
    std::uint64_t total = 0;
    for (const SavedRegion& region : saved_.regions) {
        total += region.memory.bytes;
    }
    checkLimit(total);
    if (const std::uint64_t room = std::filesystem::space(wanted_.folder).available; 2 * total > room) {
        throw Error::failure(
            fmt::format("the launch's memory, before and after, may take {}, and the disk has {} free; "
                        "choose a folder on another disk, or a smaller launch",
                        formatBytes(2 * total), formatBytes(room)));
    }
}

std::string LaunchSaver::save(std::size_t number, const char* ending) {
    const SavedRegion& region = saved_.regions[number];
    std::optional<PrivateFile> file;
    if (ending != nullptr) {
        file.emplace(fmt::format("{}/{}{}", wanted_.folder, number, ending));
        file->write(std::string(region.lead, '\0'));
    }
    std::string hashes;
    readInPieces(region.memory, [&](Address /*start*/) {
        hashes += contentHash(asText(piece_));
        if (file) {
            file->write(asText(piece_));
        }
    });
    return hashes;
}

void LaunchSaver::finish() {
    memory_->settle();
    for (std::size_t number = 0; number < saved_.regions.size(); ++number) {
        if (save(number, nullptr) != hashes_[number]) {
            saved_.regions[number].changed = true;
            save(number, ".after");
        }
    }
    const std::vector<Parameter>& parameters = saved_.launch.parameters;
    for (std::size_t place = 0; place < variables_.size(); ++place) {
        const Parameter& variable = parameters[parameters.size() - variables_.size() + place];
        piece_.resize(variable.bytes.size());
        memory_->read(variables_[place], piece_);
        if (piece_ != variable.bytes) {
            saved_.changedVariables.push_back(variable.symbol);
        }
    }
    savePrivately(wanted_.folder + "/" + savedLaunchName, encode(saved_));
}

} // namespace tutti::probe
