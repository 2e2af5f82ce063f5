// A steady-state genetic algorithm: each child of two good parents may replace the worst of the population.
#include <tutti/policy.hpp>

#include <algorithm>
#include <random>

using namespace tutti::policy;

class Genetic : public SearchStrategy {
public:
    void configure(const Parameters& parameters) override {
        size_ = parameters.integer("population");
        mutation_ = parameters.number("mutation");
    }

    void start(const SearchSpace& space) override {
        space_ = &space;
        random_.seed(space.seed());
    }

    std::vector<std::size_t> ask(std::size_t most) override {
        constexpr std::size_t inFlight = 4;
        constexpr int attempts = 200;
        std::vector<std::size_t> rows;
        for (int attempt = 0; attempt < attempts && rows.size() < most; ++attempt) {
            const bool founding = born_ < size_;
            if (!founding && (population_.empty() || born_ >= told_ + inFlight)) {
                break;
            }
            const std::optional<std::size_t> row = founding ? below(space_->rowCount()) : breed();
            if (row && !space_->isTaken(*row) && std::count(rows.begin(), rows.end(), *row) == 0) {
                rows.push_back(*row);
                ++born_;
            }
        }
        return rows;
    }

    void tell(std::size_t row, double cost) override {
        born_ = std::max(born_, ++told_); // Tutti takes some rows itself, such as the user's default.
        const std::pair member(cost, row);
        population_.insert(std::upper_bound(population_.begin(), population_.end(), member), member);
        population_.resize(std::min(population_.size(), size_));
    }

private:
    // The standard distributions differ between libraries, and the engine does not.
    std::size_t below(std::size_t bound) { return random_() % bound; }

    /// The better of two, drawn from a population that is in order of cost.
    std::size_t parent() {
        const std::size_t rival = below(population_.size());
        return population_[std::min(rival, below(population_.size()))].second;
    }

    std::optional<std::size_t> breed() {
        const std::size_t mother = parent();
        std::vector<std::size_t> genes = space_->levels(parent());
        const std::vector<std::size_t> others = space_->levels(mother);
        for (std::size_t gene = 0; gene < genes.size(); ++gene) {
            if (below(2) != 0) {
                genes[gene] = others[gene];
            }
        }
        // A child that is invalid or known gives way to a mutant, and a neighbour is always valid.
        const std::size_t child = space_->find(genes).value_or(mother);
        if (!space_->isTaken(child) && static_cast<double>(below(1000)) >= 1000 * mutation_) {
            return child;
        }
        const std::vector<std::size_t> mutants = space_->neighbours(child);
        return mutants.empty() ? std::nullopt : std::optional(mutants[below(mutants.size())]);
    }

    const SearchSpace* space_ = nullptr;
    std::mt19937_64 random_;
    std::size_t size_ = 0;
    double mutation_ = 0;
    std::size_t born_ = 0;
    std::size_t told_ = 0;
    std::vector<std::pair<double, std::size_t>> population_;
};

TUTTI_POLICY(Genetic, R"json({
    "name": "genetic",
    "kind": "strategy",
    "description": "A genetic algorithm: uniform crossover of parents chosen by tournament, and mutation to a valid neighbour.",
    "parameters": [
        {"name": "population", "type": "integer", "default": 12, "minimum": 2, "maximum": 10000, "description": "How many of the best configurations breed"},
        {"name": "mutation", "type": "number", "default": 0.3, "minimum": 0, "maximum": 1, "description": "The chance that a child has one parameter changed"}
    ]
})json")
