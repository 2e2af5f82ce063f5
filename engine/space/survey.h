// Views of a space that explain its shape: what each condition removes, why it is empty, and where it is dense.
#pragma once

#include "space/enumerator.h"

namespace tutti {

struct FunnelStage {
    std::string name; ///< Of the condition; empty for the first stage, which has none.
    int line = 0;
    Tally left; ///< After this condition and those before it.
};

/// The conditions in declaration order. `whole` is the space's own tally, and `effort` is for each other stage.
std::vector<FunnelStage> funnelOf(const Enumerator& enumerator, const Tally& whole, Effort effort);

/// For a space with no valid configuration: conditions that together leave none, and of which each is needed for that.
std::vector<Space::Condition> emptyingConditions(const Enumerator& enumerator);
/// The same in words, to follow "no configuration is valid: ".
std::string whyEmpty(const Enumerator& enumerator);

/// How many valid configurations have each pair of values of two parameters.
struct SpaceMap {
    static constexpr std::size_t mostCells = 128;

    /// Rising. Past mostCells, neighbouring values share a cell.
    struct Axis {
        std::vector<Value> firsts;
        std::vector<Value> lasts;

        std::string label(std::size_t cell) const;
    };

    Axis x;
    Axis y;
    std::vector<double> counts; ///< Row by row.
    bool exact = true;          ///< Else they are scaled up from a sample.

    double at(std::size_t column, std::size_t row) const { return counts[row * x.firsts.size() + column]; }
};

SpaceMap mapOf(const Enumerator& enumerator, const Tally& whole, std::size_t x, std::size_t y);

} // namespace tutti
