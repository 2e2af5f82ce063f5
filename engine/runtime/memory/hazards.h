// Which earlier tasks a use of a buffer must wait for.
//
// A thousand readers of what a thousand tasks wrote would need a million edges. So many tasks are waited for through a
// join, which ends when they all have, and which later users share. A use then costs the logarithm of the number of
// parts, and still waits for exactly the tasks that it conflicts with.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace tutti::tasks {

/// Part of a buffer, and what a task does to it.
struct Touch {
    std::size_t offset = 0;
    std::size_t size = 0;
    bool reads = false;
    bool writes = false;
};

class Hazards {
public:
    /// A task or a join. It is never 0.
    using Id = std::uint64_t;

    struct Wait {
        Id earlier;
        bool takesData; ///< Otherwise it only must not be overtaken, and its failure does not matter.
    };

    /// The tasks, as their owner knows them.
    class Tasks {
    public:
        /// The task in hand is to wait. The same wait may come several times.
        virtual void follow(Wait wait) = 0;
        virtual bool makesJoins() const { return true; }
        virtual Id join(std::span<const Wait> waits) = 0;
        virtual bool hasEnded(Id /*task*/) const { return false; }
        /// Whether it has ended, and following it would no longer have any effect.
        virtual bool isForgotten(Id /*task*/) const { return false; }

    protected:
        ~Tasks() = default;
    };

    explicit Hazards(std::size_t size);
    Hazards(Hazards&&) noexcept;
    ~Hazards();

    /// Makes the task follow those that the touch conflicts with, and remembers it for later ones.
    void note(Id task, const Touch& touch, Tasks& tasks);
    /// Makes it follow the part's readers too, as if it wrote.
    void followReaders(Id task, const Touch& touch, Tasks& tasks) const;
    /// The part has new contents. Later tasks still come after its users that have not ended, but take no data of
    /// theirs.
    void forgetUsers(std::size_t offset, std::size_t size, Tasks& tasks);

    /// How many parts it tells apart.
    std::size_t runs() const;

private:
    struct Run;
    class Editor;

    std::size_t size_;
    std::unique_ptr<Run> root_;
    std::size_t tidyAt_ = 0; ///< The number of runs at which those of forgotten tasks are next merged.
};

} // namespace tutti::tasks
