// A uniform sample without repeats. A larger budget extends a smaller one's sample.
#include "search/strategies.h"
#include "search/untried_rows.h"

namespace tutti {
namespace {

class RandomSearch : public Strategy {
public:
    explicit RandomSearch(const SearchProblem& problem) : untried_(problem), random_(problem.seed) {}

    std::vector<Row> ask(std::size_t most) override {
        std::vector<Row> rows;
        while (rows.size() < most && !untried_.empty()) {
            rows.push_back(untried_.draw(random_));
        }
        return rows;
    }

    void tell(Row /*row*/, const Costs& /*costs*/) override {}

private:
    UntriedRows untried_;
    Random random_;
};

} // namespace

std::unique_ptr<Strategy> makeRandomSearch(const SearchProblem& problem) {
    return std::make_unique<RandomSearch>(problem);
}

} // namespace tutti
