// The buffer is cut into runs of bytes that have the same users. They are the nodes of a treap, by their first bytes,
// so any range is a few whole subtrees. A subtree keeps the join of its writers, and the tasks that have read all of
// it.
#include "runtime/memory/hazards.h"

#include "core/lists.h"
#include "core/random.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace tutti::tasks {

struct Hazards::Run {
    explicit Run(std::size_t start) : start(start) {}

    /// A hash of its start, by SplitMix64's mixing.
    std::uint64_t priority() const { return Random(start).next(); }
    bool hasUsersOf(const Run& other) const {
        return writer == other.writer && superseded == other.superseded && readers == other.readers;
    }

    std::size_t start;
    Id writer = 0;
    bool superseded = false;
    std::vector<Id> readers; ///< Since it was written.

    std::unique_ptr<Run> left;
    std::unique_ptr<Run> right;
    // These are of the subtree.
    std::size_t count = 1;
    std::vector<Id> readersOfAll; ///< Beside each run's own.
    Id writersJoin = 0;           ///< If one has been made since it last changed.
};

/// One change to the tree, on behalf of one task.
class Hazards::Editor {
public:
    using Tree = std::unique_ptr<Run>;

    Editor(Hazards& hazards, Id task, Tasks& tasks)
        : root_(hazards.root_), size_(hazards.size_), task_(task), tasks_(tasks) {}

    void read(std::size_t from, std::size_t to) {
        cutAt(from);
        cutAt(to);
        readWithin(root_.get(), {from, to}, {0, size_});
    }

    void write(std::size_t from, std::size_t to, bool reads) {
        replace(from, to, [&](Tree runs) {
            followAll(runs.get(), reads);
            runs->left.reset(); // The root serves again, which spares the usual use an allocation.
            runs->right.reset();
            runs->readers.clear();
            runs->readersOfAll.clear();
            runs->start = from;
            runs->writer = task_;
            runs->superseded = false;
            return recounted(std::move(runs));
        });
    }

    void supersede(std::size_t from, std::size_t to) {
        replace(from, to, [&](Tree runs) {
            return rebuilt(std::move(runs), [&](Run& run) {
                if (run.writer != 0 && tasks_.hasEnded(run.writer)) {
                    run.writer = 0;
                }
                run.superseded = run.writer != 0;
            });
        });
    }

    void tidy() {
        root_ = rebuilt(std::move(root_), [&](Run& run) {
            if (run.writer != 0 && tasks_.isForgotten(run.writer)) {
                run.writer = 0;
                run.superseded = false;
            }
        });
    }

private:
    /// Up to this many tasks are waited for directly.
    static constexpr std::size_t mostDirect = 32;

    struct Span {
        std::size_t from;
        std::size_t to;
    };

    static std::size_t countOf(const Tree& tree) { return tree ? tree->count : 0; }

    static Tree recounted(Tree run) {
        run->count = 1 + countOf(run->left) + countOf(run->right);
        run->writersJoin = 0;
        return run;
    }

    void dropEnded(std::vector<Id>& readers) const {
        std::erase_if(readers, [this](Id reader) { return tasks_.hasEnded(reader); });
    }

    void addReaders(std::vector<Id>& readers, std::span<const Id> more) const {
        if (readers.size() + more.size() > readers.capacity() && !readers.empty()) {
            dropEnded(readers);
            readers.reserve(2 * (readers.size() + more.size())); // So that a pass is paid for by as many readers.
        }
        append(readers, more);
    }

    /// Makes a list short enough to copy. The task in hand stays out of the join, which it may yet have to follow.
    void shorten(std::vector<Id>& readers) {
        if (readers.size() > mostDirect) {
            dropEnded(readers);
        }
        if (readers.size() <= mostDirect || !tasks_.makesJoins()) {
            return;
        }
        const bool hasOwn = std::erase(readers, task_) > 0;
        const std::vector<Wait> waits = listOf(readers, [](Id reader) { return Wait{reader, false}; });
        readers = std::vector{tasks_.join(waits)};
        if (hasOwn) {
            readers.push_back(task_);
        }
    }

    /// Before the subtree changes its shape.
    void handDownReaders(Run& run) {
        if (run.readersOfAll.empty()) {
            return;
        }
        shorten(run.readersOfAll);
        addReaders(run.readers, run.readersOfAll);
        for (Run* child : {run.left.get(), run.right.get()}) {
            if (child != nullptr) {
                addReaders(child->readersOfAll, run.readersOfAll);
            }
        }
        run.readersOfAll = {};
    }

    /// Into the runs that start before `offset`, and the rest.
    std::pair<Tree, Tree> split(Tree run, std::size_t offset) {
        if (!run) {
            return {};
        }
        handDownReaders(*run);
        Tree other;
        if (run->start < offset) {
            std::tie(run->right, other) = split(std::move(run->right), offset);
            return {recounted(std::move(run)), std::move(other)};
        }
        std::tie(other, run->left) = split(std::move(run->left), offset);
        return {std::move(other), recounted(std::move(run))};
    }

    Tree merge(Tree first, Tree second) {
        if (!first || !second) {
            return first ? std::move(first) : std::move(second);
        }
        if (first->priority() > second->priority()) {
            handDownReaders(*first);
            first->right = merge(std::move(first->right), std::move(second));
            return recounted(std::move(first));
        }
        handDownReaders(*second);
        second->left = merge(std::move(first), std::move(second->left));
        return recounted(std::move(second));
    }

    /// Makes a run start there.
    void cutAt(std::size_t offset) {
        Run* holder = nullptr;
        for (Run* run = root_.get(); run != nullptr; run = (run->start <= offset ? run->right : run->left).get()) {
            if (run->start <= offset) {
                holder = run;
            }
        }
        if (holder == nullptr || holder->start == offset || offset >= size_) {
            return;
        }
        auto [before, after] = split(std::move(root_), offset); // That hands the holder all its readers.
        shorten(holder->readers);
        auto rest = std::make_unique<Run>(offset);
        rest->writer = holder->writer;
        rest->superseded = holder->superseded;
        rest->readers = holder->readers;
        root_ = merge(merge(std::move(before), std::move(rest)), std::move(after));
    }

    /// Replaces the range's runs by what `change` makes of them.
    template <typename Change>
    void replace(std::size_t from, std::size_t to, Change change) {
        cutAt(from);
        cutAt(to);
        auto [before, rest] = split(std::move(root_), from);
        auto [inside, after] = split(std::move(rest), to);
        root_ = merge(merge(std::move(before), change(std::move(inside))), std::move(after));
    }

    void follow(Id earlier, bool takesData) {
        if (earlier != 0 && earlier != task_) {
            tasks_.follow({earlier, takesData});
        }
    }

    void followAll(const Run* run, bool reads) {
        if (run == nullptr) {
            return;
        }
        follow(run->writer, reads && !run->superseded);
        for (const std::vector<Id>* readers : {&run->readers, &run->readersOfAll}) {
            std::ranges::for_each(*readers, [this](Id reader) { follow(reader, false); });
        }
        followAll(run->left.get(), reads);
        followAll(run->right.get(), reads);
    }

    /// Adds what a reader of the subtree waits for. False if the task in hand is among its writers: then no join can
    /// stand for them.
    bool gatherWriters(Run* run, std::vector<Wait>& waits) {
        if (run == nullptr) {
            return true;
        }
        if (run->writersJoin != 0) {
            waits.push_back({run->writersJoin, true});
            return true;
        }
        const std::size_t first = waits.size();
        if (run->writer != 0 && run->writer != task_) {
            waits.push_back({run->writer, !run->superseded});
        }
        const bool leftJoins = gatherWriters(run->left.get(), waits);
        const bool joins = gatherWriters(run->right.get(), waits) && leftJoins && run->writer != task_;
        if (joins && run->count > mostDirect && tasks_.makesJoins()) {
            run->writersJoin = tasks_.join(std::span(waits).subspan(first));
            waits.resize(first);
            waits.push_back({run->writersJoin, true});
        }
        return joins;
    }

    /// The subtree's runs start within `bounds`.
    void readWithin(Run* run, Span range, Span bounds) {
        if (run == nullptr || range.to <= bounds.from || bounds.to <= range.from) {
            return;
        }
        if (run->count > 1 && range.from <= bounds.from && bounds.to <= range.to) {
            std::vector<Wait> waits;
            gatherWriters(run, waits);
            std::ranges::for_each(waits, [this](Wait wait) { tasks_.follow(wait); });
            addReaders(run->readersOfAll, {&task_, 1});
            return;
        }
        if (range.from <= run->start && run->start < range.to) {
            follow(run->writer, !run->superseded);
            addReaders(run->readers, {&task_, 1});
        }
        readWithin(run->left.get(), range, {bounds.from, run->start});
        readWithin(run->right.get(), range, {run->start + 1, bounds.to});
    }

    void flatten(Tree run, std::vector<Tree>& runs) {
        if (!run) {
            return;
        }
        handDownReaders(*run);
        Tree right = std::move(run->right);
        flatten(std::move(run->left), runs);
        runs.push_back(recounted(std::move(run)));
        flatten(std::move(right), runs);
    }

    /// After `change` to each run, and without the readers that have ended, neighbours with the same users become one.
    Tree rebuilt(Tree tree, const std::function<void(Run&)>& change) {
        std::vector<Tree> runs;
        flatten(std::move(tree), runs);
        Tree whole;
        const Run* last = nullptr;
        for (Tree& run : runs) {
            change(*run);
            dropEnded(run->readers);
            if (last == nullptr || !last->hasUsersOf(*run)) {
                last = run.get();
                whole = merge(std::move(whole), std::move(run));
            }
        }
        return whole;
    }

    Tree& root_;
    std::size_t size_;
    const Id task_;
    Tasks& tasks_;
};

Hazards::Hazards(std::size_t size) : size_(size), root_(std::make_unique<Run>(0)) {}
Hazards::Hazards(Hazards&&) noexcept = default;
Hazards::~Hazards() = default;

std::size_t Hazards::runs() const {
    return root_->count;
}

void Hazards::note(Id task, const Touch& touch, Tasks& tasks) {
    constexpr std::size_t fewRuns = 1024;
    if (touch.size == 0) {
        return;
    }
    Editor editor(*this, task, tasks);
    if (touch.writes) {
        editor.write(touch.offset, touch.offset + touch.size, touch.reads);
    } else {
        editor.read(touch.offset, touch.offset + touch.size);
    }
    if (runs() > std::max(tidyAt_, fewRuns)) {
        editor.tidy();
        tidyAt_ = 2 * runs();
    }
}

void Hazards::followReaders(Id task, const Touch& touch, Tasks& tasks) const {
    const auto followEach = [&](const std::vector<Id>& readers) {
        for (const Id reader : readers) {
            if (reader != task) {
                tasks.follow({reader, false});
            }
        }
    };
    std::size_t first = 0; // The start of the run that holds the first byte.
    for (const Run* run = root_.get(); run != nullptr;
         run = (run->start <= touch.offset ? run->right : run->left).get()) {
        if (run->start <= touch.offset) {
            first = run->start;
        }
    }
    const std::size_t end = touch.offset + touch.size;
    // It says whether the subtree has a run in the range.
    const std::function<bool(const Run*)> visit = [&](const Run* run) {
        if (run == nullptr) {
            return false;
        }
        const bool inside = first <= run->start && run->start < end;
        const bool onLeft = first < run->start && visit(run->left.get());
        const bool onRight = run->start < end && visit(run->right.get());
        if (inside) {
            followEach(run->readers);
        }
        if (inside || onLeft || onRight) {
            followEach(run->readersOfAll);
        }
        return inside || onLeft || onRight;
    };
    visit(touch.size > 0 ? root_.get() : nullptr);
}

void Hazards::forgetUsers(std::size_t offset, std::size_t size, Tasks& tasks) {
    if (size > 0) {
        Editor(*this, 0, tasks).supersede(offset, offset + size);
    }
}

} // namespace tutti::tasks
