// The formulas behind `tutti init`, against plain arithmetic, LANAI, and loops over every thread.
#include "core/random.h"
#include "space/space.h"
#include "support/support.h"
#include "tune/init/algebra/bounds.h"

using namespace tutti;
using evidence::Algebra;
using evidence::Atom;
using evidence::Poly;

namespace {

/// A formula, and the same arithmetic as a function of the atoms' values.
struct Twin {
    Poly poly;
    std::function<std::int64_t()> value;
};

/// Nothing in it is negative, and no divisor is 0. `leaves` are the atoms to use, and `divisor` is steady.
Twin randomTwin(Algebra& algebra, Random& random, const std::vector<Atom*>& leaves, Atom* divisor, int depth) {
    if (depth == 0) {
        if (random.below(4) == 0) {
            const auto number = static_cast<std::int64_t>(random.below(9));
            return {number, [number] { return number; }};
        }
        Atom* atom = leaves[random.below(leaves.size())];
        return {Poly::of(atom), [atom] { return atom->value; }};
    }
    const Twin left = randomTwin(algebra, random, leaves, divisor, depth - 1);
    const Twin right = randomTwin(algebra, random, leaves, divisor, static_cast<int>(random.below(depth)));
    switch (random.below(7)) {
    case 0:
        return {algebra.apply("*", left.poly, right.poly), [=] { return left.value() * right.value(); }};
    case 1:
        return {algebra.apply("/", left.poly, Poly::of(divisor)), [=] { return left.value() / divisor->value; }};
    case 2:
        return {algebra.apply("%", left.poly, Poly::of(divisor)), [=] { return left.value() % divisor->value; }};
    case 3:
        return {algebra.apply("min", left.poly, right.poly), [=] { return std::min(left.value(), right.value()); }};
    case 4:
        return {algebra.roundedUp(left.poly, Poly::of(divisor)),
                [=] { return (left.value() + divisor->value - 1) / divisor->value; }};
    default:
        return {algebra.apply("+", left.poly, right.poly), [=] { return left.value() + right.value(); }};
    }
}

} // namespace

class InitAlgebraTest : public QObject {
    Q_OBJECT

private slots:
    void aFormulaAndItsTextHaveThePlainValue() {
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            Random random(seed);
            Algebra algebra;
            Atom* first = algebra.symbol("a", 11, evidence::Role::Size);
            Atom* second = algebra.symbol("b", 4, evidence::Role::Size);
            const Twin twin = randomTwin(algebra, random, {first, second}, second, 3);
            Space space("a = 11\nb = 4", "test");
            QCOMPARE(twin.poly.value(), twin.value());
            QCOMPARE(toText(space.evaluate(space.addFormula(twin.poly.text(), {}))), std::to_string(twin.value()));
        }
    }

    void noThreadGoesPastItsBound() {
        int exact = 0;
        constexpr int seeds = 400;
        for (std::uint64_t seed = 0; seed < seeds; ++seed) {
            Random random(seed);
            Algebra algebra;
            Atom* size = algebra.symbol("n", 9 + static_cast<std::int64_t>(random.below(20)), evidence::Role::Size);
            Atom* width = algebra.symbol("w", 4, evidence::Role::Size);
            Atom* block = algebra.range("block", 6);
            Atom* thread = algebra.range("thread", Poly::of(width) - 1);
            const Poly position = Poly::of(block) * Poly::of(width) + Poly::of(thread);
            Twin index = randomTwin(algebra, random, {block, thread, size, width}, width, 2);
            if (seed % 2 == 0) {
                index = {index.poly + position * 3, [=] { return index.value() + 3 * position.value(); }};
            }
            const auto bound =
                evidence::Bounds(algebra, {algebra.apply("<", position, Poly::of(size))}).highest(index.poly);
            QVERIFY(bound);
            std::int64_t highest = 0;
            for (block->value = 0; block->value <= 6; ++block->value) {
                for (thread->value = 0; thread->value < 4 && 4 * block->value + thread->value < size->value;
                     ++thread->value) {
                    highest = std::max(highest, index.value());
                }
            }
            QVERIFY2(bound->value.value() >= highest, index.poly.text().c_str());
            exact += bound->value.value() == highest ? 1 : 0;
        }
        QVERIFY2(2 * exact > seeds, std::to_string(exact).c_str());
    }
};

QTEST_GUILESS_MAIN(InitAlgebraTest)
#include "init_algebra_test.moc"
