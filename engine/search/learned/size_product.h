// The product of a row's sizes. Tiles, threads and unrolling multiply into the work of a block, and into its registers,
// so rows with one product are often alike though they differ in several parameters.
#pragma once

#include "space/configuration_table.h"
#include <cmath>

namespace tutti::learned {

/// A size is a parameter with more than two values, all of them positive numbers.
class SizeProduct {
public:
    using Level = ConfigurationTable::Level;
    static constexpr std::size_t levels = 32;

    explicit SizeProduct(const ConfigurationTable& table);

    /// Whether it says more than any one parameter does.
    bool isUseful() const { return sizes_.size() > 1 && highest_ > lowest_; }
    /// Its place on a logarithmic scale that spans the table's rows, given the level of each parameter.
    Level levelOf(const std::function<Level(std::size_t)>& levelOfParameter) const;

private:
    struct Size {
        std::size_t parameter;
        std::vector<double> logarithms; ///< Of its values.
    };

    std::vector<Size> sizes_;
    double lowest_ = HUGE_VAL;
    double highest_ = -HUGE_VAL;
};

} // namespace tutti::learned
