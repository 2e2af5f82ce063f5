// Evaluates resolved definitions. An interpreter belongs to one thread; the module can be shared.
#pragma once

#include "space/lanai/syntax.h"

namespace tutti::lanai {

class Interpreter {
public:
    Interpreter(const Module& module, const std::vector<Object>& globals) : module_(module), globals_(globals) {}

    /// The value of an assignment, iterator or condition, given the globals as they are now.
    Object run(const Definition& definition);
    /// The same, but a fault that a condition could excuse becomes a Failed object.
    Object attempt(const Definition& definition);

    /// Part of a definition, given its locals.
    Object run(const Expression& expression, std::vector<Object> frame);

    /// What the last run cost.
    std::size_t steps() const { return steps_; }
    /// Each `/` that has divided one integer by another.
    const std::set<Position>& integerDivisions() const { return integerDivisions_; }

private:
    using Frame = std::vector<Object>;

    void restart();
    bool execute(const Block& block, Frame& frame, Object& result);
    Object evaluate(const Expression& expression, Frame& frame);
    Object compute(const Expression& expression, Frame& frame);
    Object binary(const Expression& expression, Frame& frame);
    bool comparison(const Expression& expression, Frame& frame);
    Object call(const Expression& expression, Frame& frame);
    Object callHelper(const Definition& helper, Frame arguments);
    std::vector<Object> evaluateAll(const std::vector<Expression>& expressions, Frame& frame);
    void comprehend(const Expression& comprehension, std::size_t clause, Frame& frame, std::vector<Object>& items);
    void charge(std::size_t steps);

    const Module& module_;
    const std::vector<Object>& globals_;
    std::set<Position> integerDivisions_;
    std::size_t steps_ = 0;
    int calls_ = 0;
    int depth_ = 0;
};

} // namespace tutti::lanai
