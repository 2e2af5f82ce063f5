// The part of the interpreter that finds what names mean.
#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/names.h"

namespace tutti::evidence {
namespace {

/// The declarations of a name that lie nearest to the code, or in the namespace that qualifies it.
template <typename Item>
std::vector<const Item*> nearest(const std::multimap<std::string, const Item*>& all, const std::string& name,
                                 const std::string& qualifier, const std::string& space) {
    std::vector<const Item*> found;
    std::size_t best = 0;
    for (auto [entry, end] = all.equal_range(name); entry != end && found.size() < 64; ++entry) {
        const std::string& scope = entry->second->scope;
        if (!qualifier.empty() && !scope.ends_with(qualifier + "::")) {
            continue;
        }
        const std::size_t nearness = space.starts_with(scope) ? scope.size() + 1 : 0;
        if (nearness > best) {
            found.clear();
            best = nearness;
        }
        if (nearness == best) {
            found.push_back(entry->second);
        }
    }
    return found;
}

} // namespace

Interpreter::Interpreter(SourceProgram& program, Algebra& algebra, Mode mode)
    : program_(program), algebra_(algebra), onHost_(mode == Mode::Host), scope_(makeScope(nullptr, "")), frames_(1),
      stepsLeft_(300'000) {}

Scope* Interpreter::makeScope(Scope* parent, std::string space) {
    return &scopes_.emplace_back(Scope{parent, std::move(space)});
}

Cell* Interpreter::makeCell(std::string name, DataType type, Datum value) {
    --stepsLeft_;
    return &cells_.emplace_back(Cell{std::move(name), std::move(type), std::move(value), cells_.size() + 1});
}

Region* Interpreter::makeRegion(Region region) {
    if (region.slot >= 0 || (onHost_ && region.kind == Region::Kind::Heap)) {
        region.bit = std::uint64_t{1} << ((region.slot >= 0 ? region.slot : regions_.size()) % 64);
    }
    return &regions_.emplace_back(std::move(region));
}

Cell* Interpreter::findLocal(const std::string& name) const {
    for (const Scope* scope = scope_; scope != nullptr; scope = scope->parent) {
        if (const auto found = scope->cells.find(name); found != scope->cells.end()) {
            return found->second;
        }
    }
    return nullptr;
}

void Interpreter::setGlobal(const Global& global, Datum value) {
    cellOfGlobal(global)->value = std::move(value);
}

Cell* Interpreter::cellOfGlobal(const Global& global) {
    if (const auto found = globals_.find(&global); found != globals_.end()) {
        return found->second;
    }
    Cell* cell = globals_[&global] = makeCell(global.name, {}, {});
    const Nested nested(*this, makeScope(nullptr, global.scope));
    *cell = *declare(global.node);
    cell->born = 0;
    if (global.enumerator) {
        cell->value = Datum::integer(cell->value.isSteady() ? cell->value.number.value() : 0);
        cell->value.text = global.qualifiedName();
    }
    return cell;
}

std::optional<Interpreter::Place> Interpreter::lookUpDeclared(const Node& name, const std::string& qualifier) {
    const Declarations& all = program_.declarations();
    if (const auto globals = nearest(all.globalsByName, name.text, qualifier, scope_->space); !globals.empty()) {
        const Global& global = *globals.front();
        if (global.templateParameters.empty()) {
            seen.globals.insert(global.name);
            return Place{cellOfGlobal(global)};
        }
        const Nested nested(*this, bindTemplate(global, evaluateAll(name), {}, {}));
        return Place{declare(global.node)};
    }
    if (const auto records = nearest(all.recordsByName, name.text, qualifier, scope_->space); !records.empty()) {
        return Place{.value = Datum::ofType(recordType(*records.front(), evaluateAll(name)))};
    }
    if (auto routines = nearest(all.routinesByName, name.text, qualifier, scope_->space); !routines.empty()) {
        Datum function{.kind = Datum::Kind::Function, .text = routines.front()->qualifiedName()};
        function.overloads = std::move(routines);
        function.type.arguments = std::make_shared<const Data>(evaluateAll(name));
        return Place{.value = std::move(function)};
    }
    return std::nullopt;
}

Interpreter::Place Interpreter::lookUp(const Node& node) {
    const Node& name = node.lastName();
    std::string qualifier;
    if (node.kind == Syntax::Scoped) {
        qualifier = node.parts[0].lastName().text;
        const Datum outer = program_.declarations().namespaces.contains(qualifier) ? Datum() : evaluate(node.parts[0]);
        if (outer.is(Datum::Kind::Type) && outer.type.record != nullptr) {
            const Scope* members = scopeOfRecord(outer.type);
            if (const auto found = members->cells.find(name.text); found != members->cells.end()) {
                return {found->second};
            }
            qualifier = outer.type.record->name;
        } else if (outer.is(Datum::Kind::Type) && outer.type.isInteger()) { // It is an enum.
            qualifier =
                nearest(program_.declarations().globalsByName, name.text, qualifier, "").empty() ? "" : qualifier;
        }
    } else if (Cell* cell = findLocal(name.text)) {
        return {cell};
    }
    // A declaration that was misread may seem to be of a keyword.
    if (std::optional<Place> declared = isTypeKeyword(name.text) ? std::nullopt : lookUpDeclared(name, qualifier)) {
        return std::move(*declared);
    }
    if (std::optional<DataType> type = builtInType(name)) {
        return {.value = Datum::ofType(std::move(*type))};
    }
    Datum value = builtInValue(name.text);
    if (!name.parts.empty()) {
        value.type.arguments = std::make_shared<const Data>(evaluateAll(name));
    }
    return {.value = std::move(value)};
}

Datum Interpreter::builtInValue(const std::string& name) {
    static const std::map<std::string, std::int64_t> constants{{"true", 1},
                                                               {"false", 0},
                                                               {"NULL", 0},
                                                               {"nullptr", 0},
                                                               {"warpSize", 32},
                                                               {"cudaSuccess", 0},
                                                               {"hipSuccess", 0},
                                                               {"RAND_MAX", INT32_MAX},
                                                               {"INT_MAX", INT32_MAX},
                                                               {"UINT_MAX", UINT32_MAX}};
    if (const auto found = constants.find(name); found != constants.end()) {
        return Datum::integer(found->second);
    }
    if (name.starts_with("hip") && name.size() > 5 && name[name.size() - 2] == '_' && run_) { // As hipThreadIdx_x.
        const std::string variable = static_cast<char>(name[3] | 0x20) + name.substr(4, name.size() - 6);
        return threadValue(variable, name.back() - 'x');
    }
    return Datum::unknown(name);
}

Datum Interpreter::macroValue(const std::string& name, std::int64_t value) {
    Atom* atom = algebra_.shared(name, value, Role::Fixed);
    if (seen.macros.size() < 1000) {
        addOnce(seen.macros, atom);
    }
    return Datum::integer(Poly::of(atom));
}

/// On the host, the same text is the same number. The symbol has no name until a variable gives it one.
Poly Interpreter::unknownInteger(const std::string& text, const std::string& name) {
    if (!onHost_) {
        return Poly::of(algebra_.range("?"));
    }
    Atom* unnamed = nullptr;
    Atom*& atom = text.empty() ? unnamed : unknowns_[text];
    if (atom == nullptr) {
        atom = algebra_.symbol("", usualInteger(name), Role::Free);
    }
    return Poly::of(atom);
}

/// An integer of the host's whose value is unknown, but is the same at each use.
Datum Interpreter::unknownVariable(const std::string& name) {
    Datum value = Datum::unknown(name + "#" + std::to_string(unknowns_.size()));
    unknowns_[value.text] = algebra_.symbol(name, usualInteger(name), Role::Free);
    return value;
}

Poly Interpreter::integerOf(const Datum& value) {
    if (value.is(Datum::Kind::Integer)) {
        return value.number;
    }
    if (value.is(Datum::Kind::Real) && value.divisor != 0) {
        return algebra_.apply("/", value.number, value.divisor);
    }
    if (value.is(Datum::Kind::Real) && value.low == value.high && std::abs(value.low) < 1e18) {
        return static_cast<std::int64_t>(value.low);
    }
    if (value.is(Datum::Kind::Real) && value.low >= 0 && value.high < 1e18) {
        return Poly::of(algebra_.range("?", static_cast<std::int64_t>(value.high)));
    }
    return unknownInteger(value.is(Datum::Kind::Unknown) ? value.text : "", "");
}

} // namespace tutti::evidence
