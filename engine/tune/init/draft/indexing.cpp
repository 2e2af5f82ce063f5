#include "tune/init/draft/indexing.h"

#include "core/lists.h"
#include "tune/init/algebra/bounds.h"

namespace tutti::evidence {

std::vector<Atom*> varyingAtomsOf(const Poly& poly) {
    std::vector<Atom*> atoms;
    for (const Term& term : poly.terms()) {
        for (Atom* atom : term.atoms) {
            if (atom->varies) {
                addOnce(atoms, atom);
            }
        }
    }
    return atoms;
}

void keepLeast(std::optional<Poly>& least, const Poly& candidate) {
    if (!least || candidate.value() < least->value()) {
        least = candidate;
    }
}

std::optional<Poly> roomIn(Algebra& algebra, const Poly& index, const Atom* thread, const std::optional<Poly>& end) {
    std::optional<Poly> least;
    const std::vector<Atom*> atoms = varyingAtomsOf(index);
    for (const Atom* own : atoms) {
        const bool divided = own->is("/") && own->operands[0].atom() == thread && !own->operands[1].varies();
        const Poly stride = index.coefficientOf(own);
        if ((own != thread && !divided) || stride.varies() || stride.value() <= 0) {
            continue;
        }
        std::vector<Poly> outer = listOf(atoms, [&](const Atom* other) { return index.coefficientOf(other); });
        outer.push_back(end.value_or(0));
        for (const Poly& next : outer) {
            const Poly ratio = next.varies() ? Poly() : algebra.apply("/", next, stride);
            if (ratio.value() > 1 && next.value() % stride.value() == 0 && !hasRole(ratio, Role::Size)) {
                keepLeast(least, divided ? withoutRounding(algebra, {ratio * own->operands[1]}).value : ratio);
            }
        }
    }
    return least;
}

} // namespace tutti::evidence
