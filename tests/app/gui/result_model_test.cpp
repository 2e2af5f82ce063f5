// The table's model, against a plain sort.
#include "core/random.h"
#include "gui/tune/result_model.h"
#include "support/support.h"

#include <QAbstractItemModelTester>
#include <algorithm>
#include <map>

using namespace tutti;
using namespace tutti::test;

namespace {

std::int64_t idAt(const ResultModel& model, int row) {
    return model.results()[model.indexAt(row)].id;
}

template <typename Key>
void checkOrder(const ResultModel& model, const std::map<std::int64_t, Result>& all, Key key) {
    std::vector<Result> sorted;
    std::ranges::transform(all, std::back_inserter(sorted), [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(sorted, {}, key);
    QCOMPARE(model.rowCount(), std::ssize(sorted));
    for (int row = 0; row < model.rowCount(); ++row) {
        QCOMPARE(idAt(model, row), sorted[row].id);
    }
}

} // namespace

class ResultModelTest : public QObject {
    Q_OBJECT

private slots:
    void staysSortedAndKeepsItsSelection() {
        ResultModel model;
        const QAbstractItemModelTester tester(&model);
        model.reset({.parameters = {"n", "text"}});
        Random random(1);
        std::map<std::int64_t, Result> expected;
        QPersistentModelIndex held;
        std::int64_t heldId = 0;
        for (int round = 0; round < 30; ++round) {
            std::map<std::int64_t, Result> batch; // Some ids are new, some known, and some arrive late.
            for (int i = 0; i < 4; ++i) {
                const auto id = static_cast<std::int64_t>(round % 2 == 0 ? 100 + round * 4 + i : random.below(150));
                batch[id] = expected[id] = {id,
                                            {id % 12, std::to_string(id % 3)},
                                            id % 5 == 0 ? Status::Timeout : Status::Ok,
                                            false,
                                            Timing::of({Nanoseconds(1 + random.below(1000))})};
            }
            std::vector<Result> results;
            std::ranges::transform(batch, std::back_inserter(results), [](const auto& entry) { return entry.second; });
            model.merge(results);
            if (round == 0) {
                held = model.index(1, 0);
                heldId = idAt(model, 1);
            }
            QCOMPARE(idAt(model, held.row()), heldId);
            checkOrder(model, expected, [](const Result& r) { return r.ok() ? r.timing.median : Nanoseconds::max(); });
        }
        model.sort(ResultModel::FirstParameterColumn, Qt::DescendingOrder);
        checkOrder(model, expected, [](const Result& r) { return -std::get<std::int64_t>(r.configuration[0]); });
        model.sort(ResultModel::FirstParameterColumn + 1, Qt::AscendingOrder);
        checkOrder(model, expected, [](const Result& r) { return std::get<std::string>(r.configuration[1]); });
    }
};

QTEST_GUILESS_MAIN(ResultModelTest)
#include "result_model_test.moc"
