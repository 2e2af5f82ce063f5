// Saves all the memory that one launch can reach, before it runs and after.
#pragma once

#include "capture/probe/probe.h"

namespace tutti::probe {

/// A device's memory, as CUDA or OpenCL lets the probe see it.
class ProgramMemory {
public:
    virtual ~ProgramMemory() = default;

    /// Waits until the program's work has ended.
    virtual void settle() = 0;
    virtual void read(Address from, std::span<std::byte> to) = 0;
    /// Nothing if the word is no address of the device's, or the device has no pointers.
    virtual std::optional<Allocation> allocationAt(Address /*word*/) { return std::nullopt; }
    /// A saved region keeps its place within this many bytes.
    virtual std::size_t alignment() const { return 1; }
};

class LaunchSaver {
public:
    /// Saves the memory as it is before the launch. `variables` are the addresses of the launch's last parameters.
    LaunchSaver(const WantedLaunch& wanted, ProgramLaunch launch, std::vector<Address> variables,
                std::unique_ptr<ProgramMemory> memory);

    /// After the launch has been made.
    void finish();

private:
    void addParameters();
    void add(const SavedRegion& region, bool mayHoldPointers);
    void followPointers(const Allocation& memory);
    void mergeRegions();
    void checkRoom() const;
    /// Calls `take` with each piece of the memory and its address.
    template <typename Take>
    void readInPieces(const Allocation& memory, Take take);
    /// Returns the hashes of what it wrote. With no ending it writes nothing.
    std::string save(std::size_t number, const char* ending);

    const WantedLaunch& wanted_;
    std::unique_ptr<ProgramMemory> memory_;
    std::vector<Address> variables_;
    SavedLaunch saved_;
    std::map<std::pair<Address, std::uint64_t>, SavedRegion> found_; ///< By start and size.
    std::vector<Allocation> unscanned_;
    std::vector<std::string> hashes_;
    Bytes piece_;
};

} // namespace tutti::probe
