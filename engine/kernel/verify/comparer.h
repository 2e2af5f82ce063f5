// Compares a kernel's output with what was expected.
#pragma once

#include "device/device.h"

namespace tutti {

struct Mismatch {
    std::size_t count = 0;
    std::size_t index = 0; ///< Of the first wrong element.
    long double found = 0;
    long double expected = 0;
    long double totalDifference = 0;   ///< Of the wrong elements.
    long double largestDifference = 0; ///< It is infinite if one of them is not finite.
    bool foundPoison = false;          ///< In the first wrong element.
    bool expectedPoison = false;

    /// Compares more of the buffers, from element `first` on. Poison matches only poison.
    void add(ElementType type, std::span<const std::byte> foundBytes, std::span<const std::byte> expectedBytes,
             const Tolerance& tolerance, std::size_t first = 0);

    /// The first wrong element, and how many there are. Small differences get a hint about rounding.
    std::string describe(const ArgumentSpec& output, const Tolerance& tolerance) const;
};

class Comparer {
public:
    /// With the code from compileFor() it compares on the GPU, and reads the buffers back only when that finds
    /// something. Without, it compares on the host.
    Comparer(Device& device, const DeviceInfo& info, std::optional<Binary> code);
    /// Nothing if the device cannot compile the comparison, for want of doubles or of a compiler.
    static std::optional<Binary> compileFor(const DeviceInfo& info);

    const std::optional<Binary>& code() const { return code_; }

    bool onDevice() const { return module_ != nullptr; }
    std::optional<Mismatch> compare(const BufferRange& found, const BufferRange& expected, ElementType type,
                                    Tolerance tolerance);

private:
    bool deviceSuspects(const BufferRange& found, const BufferRange& expected, ElementType type, Tolerance tolerance);

    Queue& queue_;
    std::optional<Binary> code_;
    std::unique_ptr<Module> module_;
    std::unique_ptr<Buffer> flag_;
    Launch launch_;
    std::vector<std::byte> foundChunk_;
    std::vector<std::byte> expectedChunk_;
};

} // namespace tutti
