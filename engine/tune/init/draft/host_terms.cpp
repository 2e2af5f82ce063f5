#include "tune/init/draft/host_terms.h"

#include "core/lists.h"
#include "core/text.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

bool isUnnamed(const Atom& atom) {
    return atom.kind == Atom::Kind::Symbol && atom.name.empty();
}

bool isQuotient(const Atom& atom) {
    return atom.is("/");
}

Poly sourceOf(Poly poly) {
    while (poly.atom() != nullptr && poly.atom()->kind == Atom::Kind::Variable) {
        poly = Poly(poly.atom()->operands[0]);
    }
    return poly;
}

/// When the value was computed, counted in atoms.
std::size_t ageOf(const Poly& poly) {
    std::size_t latest = 0;
    sourceOf(poly).has([&](const Atom& atom) {
        latest = std::max(latest, atom.order);
        return false;
    });
    return latest;
}

} // namespace

HostTerms::HostTerms(Draft& draft) : draft_(draft) {
    const SourceProgram& program = *draft.sources.program;
    for (const Routine* routine : program.reachedFrom(draft.routine)) {
        for (std::size_t i = routine->first; i < routine->end; ++i) {
            if (const std::string& word = program.text().tokens[i].text;
                program.declarations().globalsByName.contains(word)) {
                compiledIn_.insert(word);
            }
        }
    }
    for (const std::vector<Node>* own : {&draft.routine.parameters, &draft.routine.templateParameters}) {
        std::erase_if(compiledIn_, [&](const std::string& name) { return contains(*own, name, &Node::text); });
    }
}

std::vector<Atom*> HostTerms::chainOf(Poly poly) {
    std::vector<Atom*> chain;
    for (Atom* atom = poly.atom(); atom != nullptr && atom->kind != Atom::Kind::Operation; atom = poly.atom()) {
        if (atom->role != Role::Device) {
            chain.push_back(atom);
        }
        poly = atom->operands.empty() ? Poly() : atom->operands[0];
    }
    return chain;
}

void HostTerms::cut(const Poly& poly, const Poly& replacement) {
    for (const Atom* atom : chainOf(poly)) {
        if (!cuts_.emplace(atom, replacement).second) {
            break;
        }
    }
}

Poly HostTerms::leafFor(Atom& variable, Role role) {
    Atom*& leaf = leaves_[&variable];
    if (leaf == nullptr) {
        const std::int64_t value = role == Role::Free ? usualInteger(variable.name) : Poly::of(&variable).value();
        leaf = draft_.algebra.symbol(variable.name, value, role);
    }
    return Poly::of(leaf);
}

std::optional<Poly> HostTerms::expandedVariable(Atom& variable) {
    if (const auto found = cuts_.find(&variable); found != cuts_.end()) {
        return found->second;
    }
    if (variable.kind != Atom::Kind::Variable) {
        return std::nullopt;
    }
    const Poly inner = expanded(variable.operands[0]);
    if (inner.atom() != nullptr && isUnnamed(*inner.atom())) {
        inner.atom()->name = variable.name;
    } else if (inner.has(isUnnamed) && !hasRole(inner, Role::Parameter)) {
        return leafFor(variable, Role::Free);
    }
    return inner.constant() && !isCompiledIn(variable) ? leafFor(variable, Role::Fixed) : inner;
}

Poly HostTerms::expanded(const Poly& poly) {
    return draft_.algebra.rewrite(poly, [this](Atom& atom) { return expandedVariable(atom); });
}

void HostTerms::nameTemplateArguments() {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < draft_.templateArguments.size(); ++i) {
        if (draft_.templateArguments[i].isSteady() && draft_.templateArguments[i].text.empty()) {
            places.push_back(i);
        }
    }
    std::ranges::stable_sort(places, {}, [&](std::size_t i) { return ageOf(draft_.templateArguments[i].number); });
    for (const std::size_t place : places) {
        Datum& argument = draft_.templateArguments[place];
        const Node& declared = draft_.routine.templateParameters[place];
        const Poly now = expanded(argument.number);
        const std::vector<Atom*> chain = chainOf(argument.number);
        if (hasRole(now, Role::Parameter) &&
            (now.atom() == nullptr || now.atom()->kind != Atom::Kind::Symbol || chain.size() > 1)) {
            argument.number = now;
            continue;
        }
        const bool guessed = hasRole(now, Role::Free);
        Atom* parameter = draft_.addParameter(declared.text, guessed ? usualTunable(declared.text) : now.value());
        parameter->guessed = guessed;
        draft_.tunables.back().isBool = declared.parts[0].lastName().text == "bool";
        if (guessed && draft_.tunables.back().isBool) {
            parameter->value = 0;
        }
        if (chain.size() <= 1 && sourceOf(argument.number).constant()) {
            literalParameters_.push_back(parameter);
        }
        cut(argument.number, Poly::of(parameter));
        argument.number = Poly::of(parameter);
    }
}

void HostTerms::nameScalar(Slot& slot, const std::string& name) {
    const Poly given = slot.value.number;
    const Poly now = expanded(given);
    const std::vector<Atom*> chain = chainOf(given);
    // The first in the chain is the function's own parameter, and the second is what it was passed.
    const bool passedTwice = chain.size() > 1 && cuts_.contains(chain[1]);
    const bool computed = now.atom() == nullptr || now.atom()->kind != Atom::Kind::Symbol;
    const bool follows = hasRole(now, Role::Size) || (!computed && hasRole(now, Role::Parameter));
    if (passedTwice || hasRole(now, Role::Device) ||
        (follows && computed && !now.has(isUnnamed) && !(hasRole(now, Role::Free) && now.has(isQuotient))) ||
        (now.atom() != nullptr && now.atom()->role == Role::Parameter)) {
        return;
    }
    const bool guessed = hasRole(now, Role::Free) || (follows && now.symbols().front()->guessed);
    const auto telling = std::ranges::find_if(chain, [](const Atom* atom) { return !mayBeLarge(atom->name); });
    const bool small = guessed && telling != chain.end();
    Atom* size = draft_.addSize(name, guessed ? usualInteger(small ? (*telling)->name : name) : now.value(), guessed);
    size->small = small;
    if (computed && now.terms().size() == 1) {
        products_.emplace_back(now, size);
    }
    cut(given, Poly::of(size));
    slot.value.number = Poly::of(size);
}

void HostTerms::nameScalars() {
    std::vector<std::pair<Slot*, std::string>> scalars;
    for (Slot& slot : draft_.slots) {
        if (slot.kind == Slot::Kind::Number && !slot.isField) {
            scalars.emplace_back(&slot, slot.symbol != nullptr ? slot.symbol->name : slot.name);
        }
        for (std::size_t i = 0; slot.kind == Slot::Kind::Struct && i < slot.parts.size(); ++i) {
            Slot& field = draft_.slots[slot.parts[i]];
            const auto isTwin = [&](const Slot& other) { return &other != &field && other.name == field.name; };
            const bool needsOwner = slot.number.lanes > 1 || std::ranges::any_of(draft_.slots, isTwin);
            scalars.emplace_back(&field, needsOwner ? slot.name + "_" + field.name : field.name);
        }
    }
    std::erase_if(scalars, [](const auto& scalar) {
        const Slot& slot = *scalar.first;
        return slot.kind != Slot::Kind::Number || !slot.value.isSteady() || !slot.value.text.empty() ||
               slot.number.element == ElementType::Bool || slot.type.enumeration || !slot.type.extents.empty();
    });
    // What is computed comes after what it is computed from.
    std::ranges::stable_sort(scalars, {}, [](const auto& scalar) {
        const Poly source = sourceOf(scalar.first->value.number);
        return source.constant() || (source.atom() != nullptr && source.atom()->operands.empty()) ? 0 : ageOf(source);
    });
    for (const auto& [slot, name] : scalars) {
        nameScalar(*slot, name);
    }
}

/// For `kernel<256><<<grid, 256>>>`, where only the numbers tell that the two are one.
bool HostTerms::tieToTemplate(Poly& extent) {
    for (Atom* parameter : literalParameters_) {
        const Poly once = Poly::of(parameter);
        for (const Poly& candidate : {once, once * once}) {
            if (candidate.value() == extent.value() &&
                (namedLikeBlock(parameter->name) || nameHas(parameter->name, {"tile"}) ||
                 isAnyOf(lowerCase(parameter->name), {"bx", "by", "bz"}))) {
                cut(extent, candidate);
                extent = candidate;
                return true;
            }
        }
    }
    return false;
}

void HostTerms::nameAxis(std::size_t axis, std::size_t axes) {
    Poly& extent = draft_.shape->block[axis];
    const Poly now = expanded(extent);
    const std::vector<Atom*> adjustable = thoseWhere(now.symbols(), [](const Atom* symbol) {
        return symbol->role == Role::Fixed && !definesProblem(symbol->name) &&
               symbol->name.find('.') == std::string::npos;
    });
    const bool limited = now.has([](const Atom& atom) { return atom.is("min") || atom.is("?"); });
    if (hasRole(now, Role::Parameter) || (now.value() == 1 && !hasRole(now, Role::Free)) || tieToTemplate(extent) ||
        (!limited && (hasRole(now, Role::Size) || std::ranges::any_of(adjustable, &Atom::isMacro)))) {
        return;
    }
    if (extent.has([&](const Atom& atom) { return isCompiledIn(atom); }) && now.constant()) {
        return;
    }
    if (!limited && adjustable.size() == 1 && now.atom() == nullptr) { // As in warps * 32.
        draft_.adopt(adjustable[0], Role::Parameter);
        draft_.tunables.back().launchOnly = true;
        return;
    }
    std::string name = axes == 1 ? "block_size" : std::string("block_size_") + "xyz"[axis];
    for (const Atom* atom : chainOf(extent)) {
        if (atom->name.size() > 1 && atom->name.find('.') == std::string::npos && !definesProblem(atom->name)) {
            name = atom->name;
        }
    }
    const bool guessed = hasRole(now, Role::Free) || now.has([](const Atom& atom) { return atom.guessed; });
    const std::int64_t usual = axes == 1 ? 256 : 16;
    Atom* parameter = draft_.addParameter(name, guessed ? usual : now.value());
    draft_.tunables.back().launchOnly = true;

    for (const Atom* atom : chainOf(extent)) {
        if (!nameHas(atom->name, {"warp_size", "warpsize"})) {
            cuts_.emplace(atom, Poly::of(parameter));
        }
    }
    extent = Poly::of(parameter);
}

void HostTerms::nameBlock() {
    if (!draft_.shape) {
        return;
    }
    const Triple& block = draft_.shape->block;
    const std::size_t axes = std::ranges::count_if(block, [](const Poly& extent) { return extent.value() != 1; });
    for (std::size_t axis = 0; axis < 3; ++axis) {
        nameAxis(axis, std::max<std::size_t>(axes, 1));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (Tunable* tunable = findBy(draft_.tunables, &Tunable::atom, block[axis].atom())) {
            tunable->axis = static_cast<int>(axis);
        }
    }
}

/// An allocation must not follow the parameters, so a variable such as `rows = 10 * block` becomes a size.
void HostTerms::fixAllocations(const Poly& poly) {
    draft_.algebra.rewrite(poly, [&](Atom& atom) -> std::optional<Poly> {
        if (atom.kind != Atom::Kind::Variable || cuts_.contains(&atom)) {
            return std::nullopt;
        }
        fixAllocations(atom.operands[0]);
        const Poly now = expanded(Poly::of(&atom));
        const bool tuned = now.has([](const Atom& inner) {
            return inner.role == Role::Parameter || (inner.isMacro && namedLikeTunable(inner.name));
        });
        if (tuned && now.atom() == nullptr && !hasRole(now, Role::Size) && !nameHas(atom.name, {"bytes", "mem"})) {
            cuts_[&atom] = Poly::of(draft_.addSize(atom.name, now.value(), false));
        }
        return std::nullopt;
    });
}

/// If the kernel's `n` is the host's `rows * cols`, that product becomes `n` wherever it stands whole.
Poly HostTerms::withProducts(const Poly& poly) {
    Poly result = poly;
    for (const auto& [product, size] : products_) {
        const Term& term = product.terms().front();
        if (term.atoms.empty() || term.factor != 1 || size->value != product.value()) {
            continue;
        }
        const Poly tried = draft_.algebra.rewrite(result, [&, size = size](Atom& atom) -> std::optional<Poly> {
            if (!contains(term.atoms, &atom)) {
                return std::nullopt;
            }
            return &atom == term.atoms.front() ? Poly::of(size) : Poly(1);
        });
        result = tried.value() == result.value() ? tried : result;
    }
    return result;
}

void HostTerms::finish() {
    for (const Slot& slot : draft_.slots) {
        fixAllocations(slot.allocatedBytes.value_or(0));
    }
    draft_.change([&](const Poly& poly) { return withProducts(expanded(poly)); });

    // A product whose factors still stand apart in the grid is no size of its own.
    for (const auto& [product, size] : products_) {
        const auto standsApart = [&](Atom* factor) {
            return draft_.shape &&
                   std::ranges::any_of(draft_.shape->grid, [&](const Poly& extent) { return extent.has(factor); });
        };
        if (std::ranges::any_of(product.symbols(), standsApart)) {
            draft_.change([&, size = size, &product = product](const Poly& poly) {
                return draft_.algebra.replace(poly, size, product);
            });
            std::erase(draft_.sizes, size);
        }
    }
    const auto adoptFrom = [&](const Poly& poly, bool constantsToo) {
        for (Atom* symbol : poly.symbols()) {
            const bool isConstant = symbol->role == Role::Fixed && !symbol->isMacro && !namedLikeTunable(symbol->name);
            if (symbol->role == Role::Free || (constantsToo && isConstant && symbol->value > 1)) {
                draft_.adopt(symbol, Role::Size);
            }
        }
    };
    for (Slot& slot : draft_.slots) {
        if (slot.allocatedBytes && hasRole(*slot.allocatedBytes, Role::Free)) {
            slot.allocatedBytes.reset();
        }
    }
    const std::vector<Poly> requirements = std::exchange(draft_.requirements, {});
    const std::vector<Poly> branches = std::exchange(draft_.branches, {});
    draft_.change([&](const Poly& poly) {
        adoptFrom(poly, false);
        return poly;
    });
    for (const Slot& slot : draft_.slots) {
        // A constant that counts bytes would make a poor size.
        adoptFrom(exactQuotient(slot.allocatedBytes.value_or(0), slot.elementBytes(draft_.language())).value_or(0),
                  true);
        adoptFrom(slot.contents.highest.value_or(0), true);
    }
    const auto isSettled = [](const Poly& poly) { return !hasRole(poly, Role::Free); };
    draft_.requirements = thoseWhere(requirements, isSettled);
    draft_.branches = thoseWhere(branches, isSettled);
    draft_.change([&](const Poly& poly) {
        return draft_.algebra.rewrite(poly, [](const Atom& atom) {
            const bool folds = atom.kind == Atom::Kind::Symbol && atom.role == Role::Fixed && !atom.isMacro;
            return folds ? std::optional<Poly>(atom.value) : std::nullopt;
        });
    });
}

} // namespace tutti::evidence
