#include "capture/snapshot.h"

#include "capture/kernel_reader.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/cuda_constants.h"
#include "kernel/plan/data_file.h"
#include "kernel/verify/stored_pointers.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

using probe::Address;
using probe::SavedRegion;

/// Past this many, the allocations that only other memory points to share one buffer for each type.
constexpr std::size_t mostSeparate = 32;
constexpr std::size_t pooledAlignment = 256;

std::optional<ElementType> typeOfMap(const probe::EncodedMap& map) {
    using enum ElementType;
    constexpr std::array types{UInt16, UInt32, Int32, UInt64, Int64, Float16, Float32, Float64, BFloat16};
    const auto* found = std::ranges::find(types, map.type, cuda::tensorTypeOf);
    return found != types.end() ? std::optional(*found) : std::nullopt;
}

class SnapshotMaker {
public:
    SnapshotMaker(const probe::SavedLaunch& saved, Snapshot& made)
        : regions_(saved.regions), made_(made), places_(regions_.size()), declared_(regions_.size()) {
        taken_ = listOf(made.reading.arguments, &DeclaredArgument::name);
    }

    void make() {
        for (std::size_t parameter = 0; parameter < made_.launch.parameters.size(); ++parameter) {
            addParameter(parameter);
        }
        addPointedAt();
        for (std::size_t buffer = 0; buffer < made_.buffers.size(); ++buffer) {
            writeFiles(buffer);
        }
        markUsed();
    }

private:
    /// An address just past a region belongs to it, unless another begins there.
    std::optional<std::size_t> regionOf(Address address) const {
        const auto after =
            std::ranges::upper_bound(regions_, address, {}, [](const SavedRegion& one) { return one.memory.start; });
        if (after == regions_.begin() || address > after[-1].memory.end()) {
            return std::nullopt;
        }
        return after - 1 - regions_.begin();
    }

    Target targetOf(std::size_t region, Address address) const {
        const Target& place = places_[region].value();
        return {place.argument, place.offset + regions_[region].lead + (address - regions_[region].memory.start)};
    }

    std::string freshName(const std::string& wanted) {
        std::string name = wanted;
        for (int count = 2; contains(taken_, name); ++count) {
            name = fmt::format("{}_{}", wanted, count);
        }
        return taken_.emplace_back(name);
    }

    std::size_t addBuffer(const std::string& name, std::optional<ElementType> type) {
        made_.buffers.push_back({.name = name, .type = type});
        members_.emplace_back();
        return made_.buffers.size() - 1;
    }

    void place(std::size_t region, std::size_t buffer) {
        CapturedBuffer& own = made_.buffers[buffer];
        places_[region] = Target{buffer, (own.bytes + pooledAlignment - 1) / pooledAlignment * pooledAlignment};
        own.bytes = places_[region]->offset + regions_[region].lead + regions_[region].memory.bytes;
        own.kind = regions_[region].memory.kind;
        members_[buffer].push_back(region);
    }

    /// Where pointers of two types share memory, that which may be written decides, since it is what gets compared.
    static void addUse(CapturedBuffer& buffer, const DeclaredMemory& memory, std::size_t offset) {
        if (buffer.entries.empty() || (memory.mayBeWritten && !buffer.mayBeWritten)) {
            buffer.type = memory.type;
        } else if (memory.mayBeWritten && buffer.type != memory.type) {
            buffer.type.reset();
        }
        buffer.mayBeWritten = buffer.mayBeWritten || memory.mayBeWritten;
        buffer.entries.insert(offset);
        const std::size_t size = traitsOf(buffer.storedType()).size;
        if (std::ranges::any_of(buffer.entries, [&](std::size_t entry) { return entry % size != 0; })) {
            buffer.type.reset();
        }
    }

    void addParameter(std::size_t place) {
        const probe::Parameter& parameter = made_.launch.parameters[place];
        const DeclaredArgument& argument = made_.reading.arguments[place];
        std::map<std::size_t, Target>& targets = made_.targets.emplace_back();
        const std::vector<DeclaredPart> parts = made_.partsOf(place);
        for (const DeclaredPart& part : parts) {
            const bool mayBeAddress =
                traitsOf(part.number.element).size == sizeof(Address) && !isFloating(part.number.element);
            for (std::size_t item = 0; mayBeAddress && part.number.lanes == 1 && item < part.count; ++item) {
                const std::size_t position = part.position + item * sizeof(Address);
                if (!parameter.pointers.contains(position)) {
                    continue;
                }
                const Address address = parameter.wordAt(position);
                const std::size_t region = regionOf(address).value();
                DeclaredMemory memory = part.memory.value_or(DeclaredMemory());
                if (parameter.map) {
                    memory.type = argument.arrayType ? argument.arrayType : typeOfMap(*parameter.map);
                }
                if (!places_[region]) {
                    const bool isWhole = parameter.bytes.size() == sizeof(Address) && !argument.isStruct &&
                                         parameter.symbol.empty() && regions_[region].lead == 0 &&
                                         address == regions_[region].memory.start;
                    const std::string stem = replaced(argument.name, "::", "_") + "_" +
                                             (parts.size() == 1 || parameter.map ? "memory" : part.name);
                    this->place(region, addBuffer(isWhole ? argument.name : freshName(stem), memory.type));
                    declared_[region] = memory;
                }
                const Target target = targets[position] = targetOf(region, address);
                addUse(made_.buffers[target.argument], memory, target.offset);
                made_.buffers[target.argument].isUsed = made_.buffers[target.argument].isUsed || argument.isUsed;
            }
        }
    }

    std::optional<ElementType> typeHeldAt(Address address) const {
        const std::size_t holder = regionOf(address).value();
        if (!declared_[holder]) {
            return std::nullopt;
        }
        const DeclaredMemory& memory = *declared_[holder];
        const auto found = memory.heldTypes.find((address - regions_[holder].memory.start) % memory.stride);
        return found != memory.heldTypes.end() ? std::optional(found->second) : std::nullopt;
    }

    void addPointedAt() {
        std::vector<std::size_t> rest;
        for (std::size_t region = 0; region < regions_.size(); ++region) {
            if (!places_[region]) {
                rest.push_back(region);
            }
        }
        // The order must not depend on addresses, which differ between shapes.
        std::ranges::stable_sort(rest, {}, [&](std::size_t region) {
            const std::optional<Address> from = regions_[region].reachedFrom;
            const std::optional<Target> holder = from ? places_[regionOf(*from).value()] : std::nullopt;
            return std::pair(holder ? holder->argument : SIZE_MAX, from);
        });
        std::map<std::optional<ElementType>, std::size_t> pools;
        for (const std::size_t region : rest) {
            const std::optional<Address> from = regions_[region].reachedFrom;
            const std::optional<ElementType> type = from ? typeHeldAt(*from) : std::nullopt;
            if (rest.size() <= mostSeparate || !pools.contains(type)) {
                pools[type] = addBuffer(freshName("pointed_at"), type);
                made_.buffers.back().mayBeWritten = true;
            }
            place(region, pools[type]);
        }
    }

    void storePointers(std::string& bytes, CapturedBuffer& buffer) const {
        changeWords(std::as_writable_bytes(std::span(bytes)), [&](std::uint64_t word) {
            const std::optional<std::size_t> region = regionOf(word);
            if (!region) {
                return word;
            }
            const Target target = targetOf(*region, word);
            addOnce(buffer.pointsInto, target.argument);
            const auto number = static_cast<std::size_t>(std::ranges::find(buffer.pointsInto, target.argument) -
                                                         buffer.pointsInto.begin());
            return StoredPointer{number, target.offset}.word();
        });
    }

    Path fileOf(std::size_t region, bool after) const {
        return made_.folder / fmt::format("{}.{}", region, after && regions_[region].changed ? "after" : "before");
    }

    /// A buffer that is one region of plain data keeps that region's file.
    Path joinedFile(std::size_t number, bool after) {
        CapturedBuffer& buffer = made_.buffers[number];
        const std::vector<std::size_t>& members = members_[number];
        if (members.size() == 1 && !regions_[members.front()].holdsPointers) {
            resize_file(fileOf(members.front(), after), buffer.bytes);
            return fileOf(members.front(), after);
        }
        std::string whole(buffer.bytes, '\0');
        for (const std::size_t region : members) {
            std::string bytes = readData(fileOf(region, after));
            if (regions_[region].holdsPointers) {
                storePointers(bytes, buffer);
            }
            whole.replace(places_[region]->offset, bytes.size(), bytes);
        }
        Path file = made_.folder / fmt::format("buffer-{}.{}", number, after ? "after" : "before");
        saveData(file, whole);
        return file;
    }

    void writeFiles(std::size_t number) {
        CapturedBuffer& buffer = made_.buffers[number];
        const std::size_t size = traitsOf(buffer.storedType()).size;
        buffer.bytes = (buffer.bytes + size - 1) / size * size;
        buffer.after = buffer.before = joinedFile(number, false);
        if (std::ranges::any_of(members_[number], [&](std::size_t region) { return regions_[region].changed; })) {
            buffer.after = joinedFile(number, true);
        }
    }

    void markUsed() {
        for (bool grew = true; std::exchange(grew, false);) {
            for (const CapturedBuffer& buffer : made_.buffers) {
                for (const std::size_t target : buffer.isUsed ? buffer.pointsInto : std::vector<std::size_t>()) {
                    grew = !std::exchange(made_.buffers[target].isUsed, true) || grew;
                }
            }
        }
    }

    const std::vector<SavedRegion>& regions_;
    Snapshot& made_;
    std::vector<std::optional<Target>> places_;           ///< Where each region's file begins in its buffer.
    std::vector<std::optional<DeclaredMemory>> declared_; ///< Of each region, by the first parameter that leads there.
    std::vector<std::vector<std::size_t>> members_;       ///< Each buffer's regions.
    std::vector<std::string> taken_;
};

} // namespace

Snapshot Snapshot::of(const probe::SavedLaunch& saved, LaunchReading reading, const Path& folder) {
    Snapshot made{saved.launch, std::move(reading), folder};
    SnapshotMaker(saved, made).make();
    return made;
}

std::vector<DeclaredPart> Snapshot::partsOf(std::size_t parameter) const {
    const std::vector<DeclaredPart>& declared = reading.arguments[parameter].parts;
    return declared.empty() ? plainPartsOf(launch.parameters[parameter]) : declared;
}

void saveData(const Path& file, std::string_view bytes) {
    AtomicFile saved(file, AtomicFile::Readers::OnlyOwner);
    saved.write(bytes);
    saved.commit(AtomicFile::Sync::No);
}

std::string readData(const Path& file) {
    return readRawFile(file, maxDataBytes);
}

} // namespace tutti::capture
