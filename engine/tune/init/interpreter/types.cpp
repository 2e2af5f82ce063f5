// The part of the interpreter that knows types, their sizes and their conversions.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/interpreter/interpreter.h"

namespace tutti::evidence {
namespace {

bool isContainer(const DataType& type) {
    return type.record == nullptr && type.arguments && !type.arguments->empty() &&
           isAnyOf(type.name, {"vector", "device_vector", "host_vector", "array"});
}

std::string sourceTextOf(const Node& name) {
    return name.kind == Syntax::Scoped ? sourceTextOf(name.parts[0]) + "::" + name.parts[1].text : name.text;
}

} // namespace

std::optional<DataType> Interpreter::builtInType(const Node& name) {
    DataType type{name.text, numberKindNamed(name.text, program_.language() == Language::OpenCl)};
    if (!name.parts.empty() &&
        (name.text.ends_with("vector") || name.text.ends_with("_distribution") || name.text == "array")) {
        type.arguments = std::make_shared<const Data>(evaluateAll(name));
    }
    const bool known = type.number || type.arguments || name.text == "void" || name.text == "auto" ||
                       name.text.ends_with("LaunchConfig_t") || name.text.ends_with("LaunchAttribute");
    return known ? std::optional(type) : std::nullopt;
}

DataType Interpreter::resolve(const Node& type) {
    if (!spend()) {
        return {};
    }
    const Nested nested(*this, scope_);
    const Node& name = type.kind == Syntax::Type ? type.parts[0] : type;
    const Place place = lookUp(name);
    const Datum& named = place.cell != nullptr ? place.cell->value : place.value;
    DataType result = named.is(Datum::Kind::Type) ? named.type : DataType{sourceTextOf(name)};
    result.constant = result.constant || (type.constant && result.pointers == 0);
    result.pointers += type.pointers;
    result.reference = type.reference;
    return result;
}

/// An extent that is left out is 0.
DataType Interpreter::resolveVariable(const Node& variable) {
    DataType type = resolve(variable.parts[0]);
    std::vector<Poly> extents;
    for (const Node& extent : variable.parts[1].parts) {
        extents.push_back(extent.isMissing() ? Poly() : integerOf(evaluate(extent)));
    }
    type.extents.insert(type.extents.begin(), extents.begin(), extents.end());
    return type;
}

DataType Interpreter::typeOfVariable(const Node& variable, const Declared& owner, const Data& templateArguments) {
    const Nested nested(*this, bindTemplate(owner, templateArguments, {}, {}));
    Node outermostLeftOut = variable;
    for (Node& extent : outermostLeftOut.parts[1].parts) {
        if (!evaluate(extent).isSteady()) {
            extent = {};
        }
    }
    return resolveVariable(outermostLeftOut);
}

DataType Interpreter::recordType(const Record& record, const Data& arguments) {
    DataType type{.name = record.qualifiedName(), .record = &record};
    if (!arguments.empty()) {
        type.arguments = std::make_shared<const Data>(arguments);
        type.name += "<" + abridged(join(listOf(arguments, &Datum::spelled), ", "), 1000) + ">";
    }
    return type;
}

/// It has the template's parameters, the aliases and the static members.
Scope* Interpreter::scopeOfRecord(const DataType& type) {
    Scope* scope = bindTemplate(*type.record, type.arguments ? *type.arguments : Data(), {}, {});
    scope->space = type.record->qualifiedName() + "::";
    const Nested nested(*this, scope);
    scope->cells[type.record->name] = makeCell(type.record->name, {}, Datum::ofType(type.pointee()));
    for (const Node& member : type.record->members) {
        if ((member.kind == Syntax::Alias || member.parts[0].isStatic) && spend()) {
            declare(member);
        }
    }
    return scope;
}

/// The size and the alignment.
std::pair<Poly, std::int64_t> Interpreter::layoutOf(const DataType& type) {
    Poly size = 4;
    std::int64_t alignment = 4;
    if (type.pointers > 0) {
        size = alignment = 8;
    } else if (type.number) {
        const bool padded = type.number->lanes == 3 && program_.language() == Language::OpenCl;
        const auto element = static_cast<std::int64_t>(traitsOf(type.number->element).size);
        size = element * static_cast<std::int64_t>(padded ? 4 : type.number->lanes);
        alignment = type.number->lanes == 3 && !padded ? element : size.value();
    } else if (type.record != nullptr && spend()) {
        const Nested nested(*this, scopeOfRecord(type));
        size = 0;
        alignment = type.record->alignment;
        const auto aligned = [&](const Poly& offset, std::int64_t to) {
            return offset + calculate("%", calculate("-", 0, offset.value()), to);
        };
        for (const Node& member : type.record->members) {
            if (member.kind == Syntax::Variable && !member.parts[0].isStatic) {
                const auto [own, ownAlignment] = layoutOf(resolveVariable(member));
                size = type.record->isUnion ? algebra_.apply("max", size, own)
                                            : algebra_.apply("+", aligned(size, ownAlignment), own);
                alignment = std::max(alignment, ownAlignment);
            }
        }
        size = aligned(size, alignment);
    } else if (type.name == "void") {
        size = alignment = 1;
    } else if (type.name == "CUtensorMap") {
        size = 128;
    }
    for (const Poly& extent : type.extents) {
        size = algebra_.apply("*", size, extent);
    }
    return {size, alignment};
}

Poly Interpreter::sizeOf(const DataType& type) {
    return layoutOf(type).first;
}

Datum Interpreter::makeObject(const DataType& type) {
    Datum object{.kind = Datum::Kind::Object, .type = type};
    if (type.number) {
        const DataType lane{.number = NumberKind{type.number->element}};
        for (std::size_t i = 0; i < std::min<std::size_t>(type.number->lanes, 4); ++i) {
            object.cells.push_back(makeCell({"xyzw"[i]}, lane, type.name == "dim3" ? Datum::integer(1) : Datum()));
        }
    } else if (type.record != nullptr && spend()) {
        const Nested nested(*this, scopeOfRecord(type));
        for (const Node& member : type.record->members) {
            if (member.kind == Syntax::Variable && !member.parts[0].isStatic) {
                object.cells.push_back(declare(member));
            }
        }
    } else if (type.name.ends_with("LaunchConfig_t")) {
        const DataType triple{"dim3", NumberKind{ElementType::UInt32, 3}};
        object.cells = {
            makeCell("gridDim", triple, makeObject(triple)), makeCell("blockDim", triple, makeObject(triple)),
            makeCell("dynamicSmemBytes", {}, Datum::integer(0)), makeCell("stream", {}, {}), makeCell("attrs", {}, {})};
    }
    return object;
}

Datum Interpreter::copyObject(Datum value, const std::string& name) {
    const Nested nested(*this, scope_);
    for (Cell*& cell : value.cells) {
        Datum own = cell->value;
        if (!own.is(Datum::Kind::Unknown) && spend()) {
            own = convert(std::move(own), cell->type, name.empty() ? "" : name + "." + cell->name);
        }
        cell = makeCell(cell->name, cell->type, std::move(own));
    }
    return value;
}

Datum Interpreter::construct(const DataType& type, Data arguments) {
    if (type.isPointer() || type.isScalar() || type.name == "auto") {
        return convert(arguments.empty() ? Datum::integer(0) : arguments[0], type, "");
    }
    if (arguments.size() == 1 && arguments[0].is(Datum::Kind::Object) &&
        (arguments[0].type.record == type.record || type.record == nullptr)) {
        return copyObject(arguments[0], "");
    }
    if (isContainer(type)) {
        const DataType element = type.arguments->front().type;
        if (!arguments.empty() && arguments[0].is(Datum::Kind::Pointer)) {
            return convert(arguments[0], type, "");
        }
        Datum container = Datum::pointer(makeRegion({.number = element.number}), element);
        if (type.arguments->size() > 1 || !arguments.empty()) {
            const Datum count = type.name == "array" ? type.arguments->back() : arguments.front();
            container.region->bytes = algebra_.apply("*", integerOf(count), sizeOf(element));
        }
        if (arguments.size() == 2) {
            storeContents(container, arguments[1]);
        }
        return container;
    }
    if (type.name.ends_with("_distribution")) { // It stands for the numbers that it draws.
        const bool given = arguments.size() == 2 && type.name.starts_with("uniform");
        if (given && type.name.starts_with("uniform_int") && arguments[0].isSteady() && arguments[1].isSteady()) {
            const Poly span = arguments[1].number - arguments[0].number;
            return Datum::integer(arguments[0].number + Poly::of(algebra_.range("random", span)));
        }
        return given ? Datum::real(toReal(arguments[0]).low, toReal(arguments[1]).high) : Datum::real(-1, 1);
    }
    if (type.record == nullptr && !type.number && !builtInType({Syntax::Name, type.name})) {
        for (const Datum& argument : arguments) {
            escape(argument, false);
        }
        return {};
    }
    Datum object = makeObject(type);
    Datum constructors{.kind = Datum::Kind::Function};
    if (type.record != nullptr) {
        const auto [first, end] = program_.declarations().routinesByName.equal_range(type.record->name);
        for (auto entry = first; entry != end; ++entry) {
            if (entry->second->owner == type.record) {
                constructors.overloads.push_back(entry->second);
            }
        }
    }
    if (pickOverload(constructors, arguments) != nullptr) {
        callValue(constructors, std::move(arguments), nullptr, &object);
        return object;
    }
    for (std::size_t i = 0; i < std::min(arguments.size(), object.cells.size()); ++i) {
        object.cells[i]->value = convert(arguments[i], object.cells[i]->type, "");
    }
    return object;
}

Datum Interpreter::toPointer(Datum value, const DataType& type, const std::string& name) {
    if (value.is(Datum::Kind::Unknown) && onHost_ && !name.empty()) {
        value = Datum::pointer(makeRegion({.name = name}), {});
    }
    if (value.is(Datum::Kind::Pointer)) {
        value.type = type.name == "auto" ? value.type : type.pointee();
        if (!value.region->number && value.type.pointers == 0) {
            value.region->number = value.type.number;
        }
    }
    return value;
}

Datum Interpreter::toInteger(const Datum& value, const DataType& type, const std::string& name) {
    const bool isBool = type.number && type.number->element == ElementType::Bool;
    if (value.is(Datum::Kind::Unknown) && (name.empty() || isBool)) {
        return value;
    }
    Datum result = Datum::integer(value.is(Datum::Kind::Unknown) ? unknownInteger(value.text, name) : integerOf(value));
    result.origins = value.origins;
    result.type = type;
    if (selector && selector->first == name && searchingLoops_ + journalling_ == 0) {
        result.number = selector->second;
    }
    if (value.is(Datum::Kind::Integer) && !value.text.empty()) { // An enumerator keeps its name.
        result.text = value.text;
    } else if (onHost_ && !name.empty() && result.isSteady()) {
        result.number = algebra_.variable(name, result.number);
    }
    return result;
}

Datum Interpreter::toReal(const Datum& value) {
    if (value.is(Datum::Kind::Real)) {
        return value;
    }
    Datum real{.kind = Datum::Kind::Real, .origins = value.origins};
    if (value.is(Datum::Kind::Unknown) && onHost_ && !value.text.empty()) {
        real.number = integerOf(value);
        real.divisor = 1;
    } else if (value.isSteady()) {
        real.number = value.number;
        real.divisor = 1;
        if (!value.number.has([](const Atom& atom) { return atom.role == Role::Free; })) {
            real.low = real.high = static_cast<double>(value.number.value());
        }
    } else if (value.is(Datum::Kind::Integer) && onHost_) {
        Bounds bounds(algebra_, path_);
        const auto lowest = bounds.lowest(value.number);
        const auto highest = bounds.highest(value.number);
        if (lowest && highest) {
            real.low = static_cast<double>(lowest->value.value());
            real.high = static_cast<double>(highest->value.value());
        }
    }
    return real;
}

/// `name` is that of the variable that will hold it, if there is one.
Datum Interpreter::convert(Datum value, const DataType& type, const std::string& name) {
    using enum Datum::Kind;
    if (value.is(List) && isContainer(type)) {
        value.type = type.arguments->front().type;
        return value;
    }
    if (value.is(Pointer) && isContainer(type) && !type.reference && !name.empty()) {
        value.region = makeRegion(*value.region);
        return value;
    }
    if (type.isPointer()) {
        return toPointer(std::move(value), type, name);
    }
    if (value.is(List) && !value.pack && type.name != "auto" && !type.name.empty() && spend()) {
        const Nested nested(*this, scope_);
        value = construct(type, listOf(value.cells, [](const Cell* cell) { return cell->value; }));
    } else if (type.name == "dim3" && !value.is(Object)) {
        value = construct(type, {value});
    }
    if (value.is(Object)) {
        return type.isScalar() ? Datum() : copyObject(std::move(value), name);
    }
    if (!value.is(Unknown) && !value.is(Integer) && !value.is(Real)) {
        return value;
    }
    if (type.isInteger() || (value.is(Integer) && !type.number && type.record == nullptr)) {
        return toInteger(value, type.number ? type : value.type, name);
    }
    if (type.isScalar()) {
        Datum real = toReal(value);
        real.type = type;
        return real;
    }
    if (value.is(Unknown) && value.text.empty() && onHost_ && !name.empty()) {
        value.text = name + "#" + std::to_string(cells_.size());
    }
    return value;
}

Datum Interpreter::makeList(const DataType& type) {
    const DataType element = type.pointee();
    Datum list{.kind = Datum::Kind::List, .type = element};
    for (std::int64_t i = 0; i < type.extents[0].value(); ++i) {
        Datum item;
        if (!element.extents.empty()) {
            item = makeList(element);
        } else if (!element.isPointer() && element.name != "auto") {
            item = construct(element, {});
        }
        list.cells.push_back(makeCell("", element, std::move(item)));
    }
    return list;
}

/// A short array of integers or pointers with an initializer is a list. Any other is memory.
Datum Interpreter::makeArray(const Node& variable, DataType& type) {
    const Node& declared = variable.parts[0];
    Datum initial = evaluate(variable.parts[2]);
    const DataType element = type.pointee();
    if (initial.is(Datum::Kind::List) && type.extents[0] == 0) {
        type.extents[0] = std::ssize(initial.cells);
    }
    if (initial.is(Datum::Kind::List) && type.extents[0] == std::ssize(initial.cells) && type.extents.size() == 1) {
        initial.type = element;
        return initial;
    }
    if (initial.is(Datum::Kind::List) && onHost_ && element.isInteger() && initial.cells.size() > 1) {
        return initial;
    }
    const bool holdsData = element.pointers == 0 && element.number && element.name != "dim3";
    const auto isShort = [](const Poly& extent) {
        return !extent.varies() && extent.value() > 0 && extent.value() <= 8;
    };
    if (!run_ && !holdsData && !declared.onDevice && type.extents.size() <= 2 &&
        std::ranges::all_of(type.extents, isShort) && usesGrid(program_.language())) {
        return makeList(type);
    }
    Region region{.kind = onHost_ ? Region::Kind::Heap : Region::Kind::Private, .name = variable.text};
    region.number = element.pointers == 0 ? element.number : std::nullopt;
    if (type.extents[0] != 0) {
        region.bytes = sizeOf(type);
    }
    if (declared.shared) {
        region.kind = region.bytes ? Region::Kind::Shared : Region::Kind::DynamicShared;
    }
    Region* made = makeRegion(std::move(region));
    if (declared.shared && exploring_ == 0) {
        seen.shared.push_back(made);
    }
    return Datum::pointer(made, element);
}

} // namespace tutti::evidence
