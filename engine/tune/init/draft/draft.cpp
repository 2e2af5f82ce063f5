#include "tune/init/draft/draft.h"

#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {

Poly Slot::elementBytes(Language language) const {
    const std::size_t lanes = number.lanes == 3 && language == Language::OpenCl ? 4 : number.lanes;
    return static_cast<std::int64_t>(lanes * traitsOf(number.element).size);
}

Draft::Draft(Sources& files, const Routine& function) : sources(files), routine(function) {
    if (!routine.attributes.kernel) {
        kind = usesGrid(language()) ? Kind::Launcher : Kind::HostFunction;
    }
    wrapped = sources.isIncluded() && sources.needsWrapper();
}

std::string Draft::freshName(std::string name) const {
    name = replaced(name.empty() ? "n" : name, ".", "_");
    if (isAnyOf(name, {"i",
                       "in",
                       "is",
                       "as",
                       "def",
                       "del",
                       "from",
                       "import",
                       "lambda",
                       "pass",
                       "with",
                       "yield",
                       "global",
                       "raise",
                       "min",
                       "max",
                       "range",
                       "list",
                       "math",
                       "None",
                       "True",
                       "False",
                       "threads_per_block"})) {
        name += '_';
    }
    const auto taken = [&](const std::string& wanted) {
        return contains(sizes, wanted, &Atom::name) ||
               contains(tunables, wanted, [](const Tunable& tunable) { return tunable.atom->name; });
    };
    std::string fresh = name;
    for (int count = 2; taken(fresh); ++count) {
        fresh = fmt::format("{}_{}", name, count);
    }
    return fresh;
}

void Draft::adopt(Atom* symbol, Role role) {
    std::erase(sizes, symbol);
    std::erase_if(tunables, [&](const Tunable& tunable) { return tunable.atom == symbol; });
    symbol->role = role;
    if (!symbol->isMacro) {
        symbol->name = freshName(symbol->name);
    } else if (Atom** rival = findBy(sizes, &Atom::name, symbol->name)) { // A macro cannot be renamed.
        (*rival)->name = freshName(symbol->name);
    }
    if (role == Role::Size) {
        sizes.push_back(symbol);
    } else if (role == Role::Parameter) {
        tunables.push_back({symbol, {symbol->value}});
    }
}

Atom* Draft::addSize(const std::string& name, std::int64_t value, bool guessed) {
    Atom* symbol = algebra.symbol(name, value, Role::Size);
    symbol->guessed = guessed;
    adopt(symbol, Role::Size);
    return symbol;
}

Atom* Draft::addParameter(const std::string& name, std::int64_t value) {
    Atom* symbol = algebra.symbol(name, value, Role::Parameter);
    adopt(symbol, Role::Parameter);
    return symbol;
}

void Draft::change(const std::function<Poly(const Poly&)>& changed) {
    const auto each = [&](auto& polys) { std::ranges::transform(polys, polys.begin(), changed); };
    const auto ifAny = [&](std::optional<Poly>& poly) { poly = poly ? std::optional(changed(*poly)) : std::nullopt; };
    for (Datum& argument : templateArguments) {
        argument.number = changed(argument.number);
    }
    for (Slot& slot : slots) {
        slot.value.number = changed(slot.value.number);
        ifAny(slot.allocatedBytes);
        ifAny(slot.contents.highest);
        ifAny(slot.contents.formula);
        each(slot.map.shape);
        each(slot.map.strideBytes);
        each(slot.map.box);
    }
    for (std::optional<LaunchShape>* launch : {&shape, &referenceShape}) {
        if (*launch) {
            each((*launch)->grid);
            each((*launch)->block);
            (*launch)->sharedBytes = changed((*launch)->sharedBytes);
        }
    }
    if (shape && shape->cluster) {
        each(*shape->cluster);
    }
    each(requirements);
    each(branches);
}

Poly Draft::folded(const Poly& poly, bool parametersToo) {
    return algebra.rewrite(poly, [&](const Atom& atom) -> std::optional<Poly> {
        const bool folds =
            atom.role == Role::Fixed || atom.role == Role::Free || (parametersToo && atom.role == Role::Parameter);
        return atom.kind == Atom::Kind::Symbol && folds ? std::optional<Poly>(atom.value) : std::nullopt;
    });
}

bool hasRole(const Poly& poly, Role role) {
    return poly.has([&](const Atom& atom) { return atom.kind == Atom::Kind::Symbol && atom.role == role; });
}

bool hasGuessedSize(const Poly& poly) {
    return poly.has([](const Atom& atom) { return atom.guessed && atom.role == Role::Size; });
}

bool mayGrow(const Atom& size) {
    return !size.small && mayBeLarge(size.name);
}

std::optional<Poly> sizesIn(const Poly& coefficient) {
    if (coefficient.varies() || coefficient.terms().empty()) {
        return std::nullopt;
    }
    Term product = coefficient.terms().front();
    product.factor = 1;
    std::erase_if(product.atoms, [](Atom* atom) { return !hasRole(Poly::of(atom), Role::Size); });
    return Poly(product);
}

std::vector<Atom*> unusedSizes(const Draft& draft, const Observations& seen) {
    return thoseWhere(draft.sizes, [&](const Atom* size) {
        const auto uses = [&](const Poly& poly) { return poly.has(size); };
        return size->guessed && size->value > 3 && (!draft.shape || std::ranges::none_of(draft.shape->grid, uses)) &&
               std::ranges::none_of(seen.touches, [&](const Touch& touch) {
                   return uses(touch.offset) || std::ranges::any_of(touch.path, uses);
               });
    });
}

DryRun::DryRun(Draft& draft)
    : draft_(draft), interpreter_(*draft.sources.program, draft.algebra, Interpreter::Mode::Probe) {
    for (std::size_t place = 0; place < draft.slots.size(); ++place) {
        if (const Global* symbol = draft.slots[place].symbol) {
            interpreter_.setGlobal(*symbol, argumentFor(place));
        }
    }
    interpreter_.probe(draft.routine, draft.templateArguments,
                       listOf(draft.passed, [&](std::size_t place) { return argumentFor(place); }), draft.shape);
}

Datum DryRun::argumentFor(std::size_t place) {
    const Slot& slot = draft_.slots[place];
    switch (slot.kind) {
    case Slot::Kind::Number:
        return slot.value;
    case Slot::Kind::Null:
        return Datum::integer(0);
    case Slot::Kind::Struct: {
        Datum object{.kind = Datum::Kind::Object, .type = slot.type};
        for (const std::size_t field : slot.parts) {
            const Slot& own = draft_.slots[field];
            object.cells.push_back(interpreter_.makeCell(own.name, own.type, argumentFor(field)));
        }
        return object;
    }
    case Slot::Kind::Map:
    case Slot::Kind::PointerToMap: {
        const Datum target = argumentFor(slot.parts[0]);
        return {.kind = Datum::Kind::TensorMap,
                .map = target.map ? target.map : std::make_shared<const TensorMapShape>(TensorMapShape{target.region})};
    }
    default:
        break;
    }
    Region*& region = regions_[place];
    if (region == nullptr) {
        region = interpreter_.makeRegion({.name = slot.name, .slot = static_cast<int>(place)});
        region->kind = slot.kind == Slot::Kind::Local ? Region::Kind::Shared : Region::Kind::Heap;
        region->contents.highest = slot.contents.highest;
    }
    return Datum::pointer(region, slot.type.pointee());
}

std::vector<const Touch*> DryRun::touchesOf(std::size_t slot) const {
    std::vector<const Touch*> found;
    for (const Touch& touch : seen().touches) {
        if (touch.region->slot == static_cast<int>(slot)) {
            found.push_back(&touch);
        }
    }
    return found;
}

std::optional<Poly> DryRun::reachOf(const std::vector<const Touch*>& touches, std::vector<Poly>* assumed) const {
    Poly furthest;
    std::vector<std::pair<const Touch*, std::vector<Poly>>> assuming;
    for (const Touch* touch : touches) {
        const std::optional<Bound> end = Bounds(draft_.algebra, touch->path).highest(touch->offset + touch->bytes);
        if (!end) {
            return std::nullopt;
        }
        if (std::pair(end->value.value(), furthest.weight()) > std::pair(furthest.value(), end->value.weight())) {
            furthest = end->value;
        }
        if (assumed != nullptr && !end->assumed.empty()) {
            assuming.emplace_back(touch, end->assumed);
        }
    }
    for (const auto& [touch, conditions] : assuming) {
        const std::optional<Poly> sure =
            Bounds(draft_.algebra, touch->path).surelyHighest(touch->offset + touch->bytes);
        if (!sure || sure->value() > furthest.value() || hasRole(*sure, Role::Parameter)) {
            std::ranges::for_each(conditions, [&](const Poly& condition) { addOnce(*assumed, condition); });
        }
    }
    return furthest;
}

std::optional<Poly> DryRun::sharedReach() const {
    std::vector<const Touch*> touches;
    for (const Touch& touch : seen().touches) {
        if (touch.region->kind == Region::Kind::DynamicShared) {
            touches.push_back(&touch);
        }
    }
    return reachOf(touches);
}

std::unique_ptr<Draft> makeDraft(Sources& sources, const Routine& routine) {
    constexpr std::size_t mostArguments = 256; // As in the project's schema.
    if (std::max(routine.parameters.size(), routine.templateParameters.size()) > mostArguments) {
        throw Error::badInput(fmt::format("a kernel may have at most {} arguments", mostArguments));
    }
    auto draft = std::make_unique<Draft>(sources, routine);
    readCallSite(*draft);
    findTunables(*draft);
    deriveLaunch(*draft);
    settleStrides(*draft);
    settleIndices(*draft);
    chooseSizes(*draft);
    describeBuffers(*draft);
    chooseValues(*draft);
    return draft;
}

} // namespace tutti::evidence
