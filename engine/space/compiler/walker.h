// Counts and lists the configurations of a nest, on one thread.
#pragma once

#include "space/compiler/memo.h"
#include "space/compiler/virtual_machine.h"
#include "space/enumerator.h"

#include <atomic>

namespace tutti::lanai {

class Walker : public VirtualMachine {
public:
    Walker(const Space& space, const Model& model, const Nest& nest, std::uint64_t effort, std::stop_token stop);

    /// How many there are from this loop inwards, given the outer loops' values.
    Count count(std::size_t depth);
    /// Up to `most` of them, and how many that was.
    std::uint64_t list(RowSink& sink, std::uint64_t most);

    /// The outermost depth that is reached at least `tasks` times, or else the last loop's.
    std::size_t depthWith(std::uint64_t tasks);
    /// Counts this thread's share. Every thread runs the loops outside `split`, and claims what is inside by number.
    Count share(std::size_t split, std::atomic<std::uint64_t>& claims);

private:
    template <typename Inside>
    Count sumOver(std::size_t depth, Inside inside);
    template <typename Inside>
    Count sumAt(std::size_t depth, std::size_t split, Inside inside);
    void listFrom(std::size_t depth);

    std::size_t room_ = 40 * mebibyte;
    std::vector<Memo> memos_;

    RowSink* sink_ = nullptr;
    std::uint64_t listed_ = 0;
    std::uint64_t most_ = 0;
    std::size_t told_ = 0; ///< How many outer loops still have the values that the sink was last given.
};

} // namespace tutti::lanai
