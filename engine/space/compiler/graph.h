// A space's expressions as one graph of shared nodes.
//
// A plain node is an integer whose bounds are known, so it can neither overflow nor fail, and it can be reordered,
// hoisted and solved. Whatever else LANAI can compute is a boxed node: an Object, computed by Python's rules.
#pragma once

#include "space/lanai/program.h"

#include <bitset>
#include <deque>

namespace tutti::lanai {

using NodeId = std::uint32_t;
/// By place in declaration order.
using ParameterSet = std::bitset<maxParameters>;

struct Interval {
    /// Plain values stay within this, which leaves room to add two of them.
    static constexpr std::int64_t reach = std::int64_t{1} << 61;

    std::int64_t low = 0;
    std::int64_t high = 0;

    Interval joined(Interval other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

/// Thrown when a plain result could leave Interval::reach. The caller then does without it.
struct OutOfReach {};

/// What one thread needs to fall back on the interpreter.
struct Evaluator {
    explicit Evaluator(const Program& program) : globals(program.constants()), interpreter(program.module(), globals) {}
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;

    std::vector<Object> globals;
    Interpreter interpreter;
};

enum class Op : std::uint8_t {
    Constant,
    Parameter,
    // Of any number of operands. On 0 and 1, Min is "and" and Max is "or".
    Sum,
    Product,
    Min,
    Max,
    // Rounded down, by a positive divisor.
    Quotient,
    Remainder,
    PowerOfTwo,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    Select, ///< Test, then, else.
    // From a boxed operand.
    Truth,
    IsFailed,
    Unbox,
    // Boxed.
    BoxInteger,
    BoxBoolean,
    Choose,    ///< Select, between boxed operands.
    Apply,     ///< Its function, which fails if an operand has.
    Interpret, ///< Its function, which is given failed operands too, and may end the enumeration at a limit.
};

/// What is known of the items of a boxed sequence, if they are all integers or all booleans.
struct Items {
    Interval range;
    bool boolean = false;
};

/// Evenly spaced integers.
struct Progression {
    NodeId first = 0;
    NodeId step = 0;
    NodeId length = 0;
};

struct Node {
    using Function = std::function<Object(std::span<const Object>, Evaluator&)>;

    Op op = Op::Constant;
    std::vector<NodeId> operands;
    bool boxed = false;
    Interval range;
    ParameterSet parameters; ///< Those that it depends on.
    Object object;           ///< Of a boxed constant.
    Function function;
    std::optional<Items> items;
    std::optional<Progression> progression; ///< Of a sequence, or of the values of a parameter.

    bool isConstant() const { return op == Op::Constant; }
    bool isFlag() const { return !boxed && range.low >= 0 && range.high <= 1; }
    /// Of an Apply or an Interpret. A fault gives a Failed object.
    Object call(std::span<const Object> arguments, Evaluator& evaluator) const;
};

/// Each function simplifies what it can, and returns the same node for the same plain computation.
class Graph {
public:
    static constexpr NodeId zero = 0;
    static constexpr NodeId one = 1;

    explicit Graph(const Program& program);

    /// The reference stays valid as nodes are added.
    const Node& operator[](NodeId id) const { return nodes_[id]; }
    const Evaluator& evaluator() const { return evaluator_; }

    NodeId constant(std::int64_t value);
    /// Boxed unless it has a range. With no index it is a stand-in, which only lends its range to other nodes.
    NodeId parameter(std::optional<std::size_t> index, std::optional<Interval> range,
                     std::optional<Progression> progression = {});

    /// Sum, Product, Min or Max.
    NodeId combine(Op op, const std::vector<NodeId>& operands);
    NodeId sum(NodeId left, NodeId right) { return combine(Op::Sum, {left, right}); }
    NodeId product(NodeId left, NodeId right) { return combine(Op::Product, {left, right}); }
    NodeId difference(NodeId left, NodeId right) { return sum(left, product(constant(-1), right)); }
    NodeId both(NodeId left, NodeId right) { return combine(Op::Min, {left, right}); }
    NodeId either(NodeId left, NodeId right) { return combine(Op::Max, {left, right}); }
    NodeId quotient(NodeId dividend, NodeId divisor);
    NodeId remainder(NodeId dividend, NodeId divisor);
    NodeId powerOfTwo(NodeId exponent);
    NodeId bitwise(Op op, NodeId left, NodeId right);
    /// Less, LessEqual, Equal or NotEqual.
    NodeId compare(Op op, NodeId left, NodeId right);
    /// Of a flag.
    NodeId negation(NodeId flag);
    /// Between two plain nodes or two boxed ones.
    NodeId select(NodeId test, NodeId then, NodeId otherwise);

    NodeId truth(NodeId node);
    NodeId isFailed(NodeId boxed);
    NodeId unbox(NodeId boxed, Interval range);
    NodeId box(NodeId plain, bool boolean);
    NodeId object(const Object& value);
    /// An Apply or an Interpret, computed at once if its operands are constants.
    NodeId call(Node node);

private:
    NodeId add(Node node);
    NodeId plain(Op op, std::vector<NodeId> operands, long double low, long double high);
    NodeId extreme(Op op, std::vector<NodeId> operands);
    NodeId atMost(NodeId left, NodeId right);
    NodeId equal(NodeId left, NodeId right);
    NodeId choose(NodeId test, NodeId then, NodeId otherwise);

    std::deque<Node> nodes_;
    std::map<std::int64_t, NodeId> constants_;
    std::map<std::pair<Op, std::vector<NodeId>>, NodeId> shared_;
    std::map<NodeId, NodeId> negations_;
    std::map<NodeId, NodeId> truths_;
    Evaluator evaluator_;
};

} // namespace tutti::lanai
