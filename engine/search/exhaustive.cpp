// Every row, in the table's order.
#include "core/lists.h"
#include "search/strategies.h"

namespace tutti {
namespace {

class ExhaustiveSearch : public Strategy {
public:
    explicit ExhaustiveSearch(SearchProblem problem) : problem_(std::move(problem)) {}

    std::vector<Row> ask(std::size_t most) override {
        std::vector<Row> rows;
        for (; rows.size() < most && next_ < problem_.table->size(); ++next_) {
            if (!contains(problem_.start, next_)) {
                rows.push_back(next_);
            }
        }
        return rows;
    }

    void tell(Row /*row*/, const Costs& /*costs*/) override {}

private:
    SearchProblem problem_;
    Row next_ = 0;
};

} // namespace

std::unique_ptr<Strategy> makeExhaustiveSearch(const SearchProblem& problem) {
    return std::make_unique<ExhaustiveSearch>(problem);
}

} // namespace tutti
