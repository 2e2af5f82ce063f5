// Which tasks a use of a buffer waits for, against a record of every byte's users.
#include "core/random.h"
#include "runtime/memory/hazards.h"
#include "support/support.h"

#include <map>
#include <set>

using namespace tutti;
using namespace tutti::tasks;

namespace {

using Id = Hazards::Id;
using Waits = std::map<Id, bool>; ///< Whether the task takes each one's data.

class RecordedTasks final : public Hazards::Tasks {
public:
    static constexpr Id firstJoin = 1'000'000'000;

    void follow(Hazards::Wait wait) override {
        ++edges;
        followed_.push_back(wait);
    }
    Id join(std::span<const Hazards::Wait> waits) override {
        edges += waits.size();
        joins.emplace_back(waits.begin(), waits.end());
        return firstJoin + joins.size() - 1;
    }
    bool hasEnded(Id task) const override { return task <= endedUpTo; }
    bool isForgotten(Id task) const override { return hasEnded(task); }

    /// What the task in hand follows, directly or through joins, and has not ended.
    Waits takeWaits() {
        Waits waits;
        for (const Hazards::Wait wait : std::exchange(followed_, {})) {
            expand(wait, waits);
        }
        return waits;
    }

    std::size_t edges = 0;
    std::vector<std::vector<Hazards::Wait>> joins;
    Id endedUpTo = 0;

private:
    void expand(Hazards::Wait wait, Waits& waits) const {
        if (wait.earlier >= firstJoin) {
            for (const Hazards::Wait inner : joins.at(wait.earlier - firstJoin)) {
                expand({inner.earlier, inner.takesData && wait.takesData}, waits);
            }
        } else if (!hasEnded(wait.earlier)) {
            waits[wait.earlier] |= wait.takesData;
        }
    }

    std::vector<Hazards::Wait> followed_;
};

struct UsersOfByte {
    Id writer = 0;
    bool superseded = false;
    std::set<Id> readers;

    void use(Id task, const Touch& touch, Waits& waits) {
        waits[writer] |= touch.reads && !superseded;
        if (!touch.writes) {
            readers.insert(task);
            return;
        }
        for (const Id reader : readers) {
            waits.try_emplace(reader, false);
        }
        *this = {task};
    }
};

/// Mostly small writes, and reads of any size, so that there are many runs to join.
Touch randomTouch(Random& random, std::size_t size, std::uint64_t readsPerWrite) {
    const bool writes = random.below(readsPerWrite + 1) == 0;
    const std::size_t length = 1 + random.below(random.below(writes ? 60 : 2) == 0 ? size : 3);
    return {random.below(size - length + 1), length, !writes || random.below(2) == 0, writes};
}

} // namespace

class HazardsTest : public QObject {
    Q_OBJECT

private slots:
    void aTaskWaitsForExactlyThoseThatItConflictsWith() {
        constexpr std::size_t size = 200;
        std::size_t joins = 0;
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            Random random(seed);
            Hazards hazards(size);
            RecordedTasks tasks;
            std::vector<UsersOfByte> bytes(size);
            for (Id task = 1; task <= 400; ++task) {
                Waits right;
                for (std::uint64_t touches = 1 + random.below(3); touches > 0; --touches) {
                    const Touch touch = randomTouch(random, size, 1 + seed % 4 * 3);
                    hazards.note(task, touch, tasks);
                    for (UsersOfByte& byte : std::span(bytes).subspan(touch.offset, touch.size)) {
                        byte.use(task, touch, right);
                    }
                }
                std::erase_if(right,
                              [&](const auto& wait) { return wait.first == task || tasks.hasEnded(wait.first); });
                QVERIFY2(tasks.takeWaits() == right, qPrintable(QString("seed %1, task %2").arg(seed).arg(task)));
                if (random.below(40) == 0) {
                    const Touch part = randomTouch(random, size, 9);
                    hazards.forgetUsers(part.offset, part.size, tasks);
                    for (UsersOfByte& byte : std::span(bytes).subspan(part.offset, part.size)) {
                        byte.superseded = true;
                    }
                }
                tasks.endedUpTo += seed % 3 == 0 ? random.below(2) : 0;
            }
            joins += tasks.joins.size();
        }
        QVERIFY(joins > 100);
    }

    void manyReadersOfManyWritersNeedFewEdges() {
        constexpr std::size_t parts = 3000;
        Hazards hazards(parts);
        RecordedTasks tasks;
        Id task = 0;
        for (int round = 0; round < 2; ++round) {
            for (std::size_t part = 0; part < parts; ++part) {
                hazards.note(++task, {part, 1, false, true}, tasks);
            }
            for (std::size_t reader = 0; reader < parts; ++reader) {
                hazards.note(++task, {0, parts - reader % 7, true, false}, tasks);
            }
        }
        QVERIFY2(tasks.edges < 60 * task, qPrintable(QString::number(tasks.edges)));
    }

    void partsWhoseUsersHaveEndedAreNotKept() {
        constexpr std::size_t parts = 20'000;
        Hazards hazards(parts);
        RecordedTasks tasks;
        for (Id task = 1; task <= parts; ++task) {
            hazards.note(task, {task - 1, 1, true, task % 2 == 0}, tasks);
            tasks.endedUpTo = task;
            QVERIFY(hazards.runs() < 2000);
        }
    }
};

QTEST_GUILESS_MAIN(HazardsTest)
#include "hazards_test.moc"
