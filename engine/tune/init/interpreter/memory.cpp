// The part of the interpreter that reads and writes variables and memory.
#include "core/lists.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/interpreter/interpreter.h"

namespace tutti::evidence {

Interpreter::Place Interpreter::locate(const Node& node) {
    if (!spend()) {
        return {};
    }
    const Nested nested(*this, scope_);
    if (node.kind == Syntax::Name || node.kind == Syntax::Scoped) {
        return lookUp(node);
    }
    if (node.kind == Syntax::Index) {
        return indexed(node);
    }
    if (node.kind == Syntax::Member) {
        return member(node);
    }
    if (node.kind == Syntax::Prefix && node.text == "*") {
        return pointedAt(evaluate(node.parts[0]));
    }
    if (node.kind == Syntax::Cast && node.parts[0].reference) {
        Place place = locate(node.parts[1]);
        if (place.inMemory) {
            place.value.type = resolve(node.parts[0]).pointee();
        }
        return place;
    }
    return {.value = evaluate(node)};
}

Interpreter::Place Interpreter::pointedAt(const Datum& pointer) {
    if (pointer.is(Datum::Kind::Pointer)) {
        return {.value = pointer, .inMemory = true};
    }
    if ((pointer.is(Datum::Kind::Address) || pointer.is(Datum::Kind::List)) && !pointer.cells.empty()) {
        return {pointer.cells.front()};
    }
    return {.value = pointer.is(Datum::Kind::Integer) ? Datum() : pointer};
}

Datum Interpreter::advanced(Datum pointer, const Poly& elements) {
    if (pointer.is(Datum::Kind::Pointer)) {
        pointer.number = algebra_.apply("+", pointer.number, algebra_.apply("*", elements, sizeOf(pointer.type)));
        return pointer;
    }
    if (elements.varies() || elements.value() < 0 || elements.value() >= std::ssize(pointer.cells)) {
        return {};
    }
    pointer.cells.erase(pointer.cells.begin(), pointer.cells.begin() + elements.value());
    return pointer;
}

Interpreter::Place Interpreter::indexed(const Node& node) {
    Place base = locate(node.parts[0]);
    const Datum index = evaluate(node.parts[1]);
    if (base.inMemory && !base.value.type.isPointer()) { // It is a part of one element.
        return base;
    }
    const Datum array = load(base);
    if (array.is(Datum::Kind::List) && onHost_ && !array.cells.empty() && array.cells[0]->value.isSteady() &&
        (!index.isSteady() || (searchingLoops_ > 0 && node.parts[1].kind == Syntax::Name))) {
        return {likeliestItem(array)};
    }
    if (array.is(Datum::Kind::Pointer) || array.is(Datum::Kind::List) || array.is(Datum::Kind::Address)) {
        return pointedAt(advanced(array, integerOf(index)));
    }
    Datum unknown{.origins = array.origins};
    if (onHost_ && !array.text.empty() && array.text.size() < 1000) {
        unknown.text = array.text + "[" + (index.isSteady() ? std::to_string(index.number.value()) : "") + "]";
    }
    return {.value = unknown};
}

Interpreter::Place Interpreter::member(const Node& node) {
    const std::string& name = node.text;
    const Node& owner = node.parts[0];
    if (run_ && name.size() == 1 && isAnyOf(owner.text, {"threadIdx", "blockIdx", "blockDim", "gridDim"})) {
        return {.value = threadValue(owner.text, name[0] - 'x')};
    }
    static const std::map<std::string, std::pair<std::string, std::int64_t>> limits{
        {"multiProcessorCount", {"compute_units", 132}},
        {"maxThreadsPerMultiProcessor", {"max_threads_per_multi_processor", 2048}},
        {"maxThreadsPerBlock", {"max_threads_per_block", 1024}}};
    Place base = locate(owner);
    if (base.inMemory && !(onHost_ && base.value.region->contents.held)) {
        return base;
    }
    const Datum object = load(base);
    if (Cell* field = object.field(name)) {
        return {field};
    }
    if (object.is(Datum::Kind::Object) && object.type.record != nullptr) {
        const Scope* members = scopeOfRecord(object.type);
        if (const auto found = members->cells.find(name); found != members->cells.end()) {
            return {found->second};
        }
    } else if (object.is(Datum::Kind::Object) && !object.type.number && base.cell != nullptr) {
        // A struct of the runtime's gets its fields as they are used.
        return {base.cell->value.cells.emplace_back(makeCell(name, {}, {.kind = Datum::Kind::Object}))};
    }
    if (const auto limit = limits.find(name); limit != limits.end()) {
        const auto& [known, value] = limit->second;
        return {.value = Datum::integer(Poly::of(algebra_.shared(known, value, Role::Device)))};
    }
    if (name == "maxGridSize") {
        Datum extents{.kind = Datum::Kind::List};
        for (const std::int64_t extent : {INT32_MAX, 65535, 65535}) {
            extents.cells.push_back(makeCell("", {}, Datum::integer(extent)));
        }
        return {.value = extents};
    }
    if (name == "warpSize" || name == "warp_size") {
        return {.value = Datum::integer(32)};
    }
    Datum unknown{.origins = object.origins};
    if (onHost_ && !object.text.empty() && object.text.size() < 1000) {
        unknown.text = object.text + "." + name;
    }
    return {.value = unknown};
}

Datum Interpreter::addressOf(const Place& place) {
    if (place.cell == nullptr) {
        return place.value;
    }
    if (!place.cell->type.extents.empty() || place.cell->value.is(Datum::Kind::Function)) {
        return place.cell->value;
    }
    return {.kind = Datum::Kind::Address, .type = place.cell->type, .cells = {place.cell}};
}

Datum Interpreter::load(const Place& place) {
    if (place.cell != nullptr) {
        return place.cell->value;
    }
    return place.inMemory ? loadFromMemory(place.value) : place.value;
}

Datum Interpreter::loadFromMemory(const Datum& pointer) {
    const DataType& type = pointer.type;
    if (!type.extents.empty()) {
        Datum row = pointer;
        row.type = type.pointee();
        return row;
    }
    touch(Touch::Kind::Read, pointer, sizeOf(type));
    const Region& region = *pointer.region;
    const Contents& contents = region.contents;
    if (contents.held) {
        return *contents.held;
    }
    Datum value;
    if (type.isInteger() && onHost_ && contents.stores == 0 && !pointer.number.varies()) {
        value = unknownVariable(""); // It is the same for all threads, as a setting is.
    } else if (type.isInteger()) {
        Atom* unique = nullptr;
        Atom*& atom = region.slot >= 0 ? loaded_[{&region, pointer.number}] : unique;
        if (atom == nullptr) {
            atom = algebra_.range("data", contents.highest);
            atom->slot = region.slot;
            if (!atom->highest && traitsOf(type.number->element).size == 1) {
                atom->highest = 255;
            }
        }
        value = Datum::integer(Poly::of(atom));
    } else if (type.isScalar()) {
        value = contents.isKnown() ? Datum::real(contents.low, contents.high) : Datum::real(-HUGE_VAL, HUGE_VAL);
    }
    value.origins = region.bit | contents.origins;
    return value;
}

void Interpreter::touch(Touch::Kind kind, const Datum& pointer, const Poly& bytes) {
    constexpr std::size_t mostTouches = 1500;
    if (onHost_ || exploring_ > 0 || !pointer.is(Datum::Kind::Pointer) ||
        pointer.region->kind == Region::Kind::Private) {
        return;
    }
    if (seen.touches.size() >= mostTouches) {
        escape(pointer, kind != Touch::Kind::Read);
    } else if (touched_.emplace(pointer.region, kind, pointer.number + bytes, path_).second) {
        seen.touches.push_back({kind, pointer.region, pointer.number, bytes, pointer.type.number, path_, turns_});
    }
}

/// Code that the interpreter cannot follow has the value. If that is a variable's address, the variable is lost.
void Interpreter::escape(const Datum& value, bool written, int depth) {
    Region* region = value.map ? value.map->region : value.region;
    if (region != nullptr && exploring_ == 0) {
        if (region->slot >= 0) {
            seen.escaped.insert(region->slot);
        }
        if (region->slot >= 0 && written) {
            seen.writtenUnseen.insert(region->slot);
        }
        if (region->contents.held && depth < 3) {
            escape(*region->contents.held, written, depth + 1);
        }
    }
    for (std::size_t i = 0; depth < 3 && i < std::min<std::size_t>(value.cells.size(), 32); ++i) {
        escape(value.cells[i]->value, written, depth + 1);
    }
    if (value.is(Datum::Kind::Address) && depth == 0) {
        Cell* cell = value.cells[0];
        if (cell->value.is(Datum::Kind::Integer) || cell->value.is(Datum::Kind::Unknown) ||
            cell->value.is(Datum::Kind::Real)) {
            set(cell, convert({}, cell->type, cell->name));
        }
    }
}

void Interpreter::set(Cell* cell, Datum value, bool additive) {
    if (journalling_ > 0) {
        journal_.push_back({cell, cell->value, additive});
    }
    if (cell->born == 0) {
        changedGlobals_.insert(cell);
    }
    cell->value = std::move(value);
}

void Interpreter::store(const Place& place, Datum value, bool additive) {
    if (place.inMemory) {
        touch(Touch::Kind::Write, place.value, sizeOf(place.value.type));
        storeContents(place.value, value);
        if (value.is(Datum::Kind::Pointer)) {
            escape(value, false);
        }
        return;
    }
    // What the host sets in a branch that it may not take, such as for an option, does not replace a default.
    Cell* cell = place.cell;
    if (cell != nullptr && !(uncertain_ > 0 && (cell->value.isSteady() || cell->value.is(Datum::Kind::Real)))) {
        set(cell, convert(std::move(value), cell->type, additive && journalling_ > 0 ? "" : cell->name), additive);
    }
}

void Interpreter::storeContents(const Datum& pointer, const Datum& value) {
    if (!onHost_ || exploring_ > 0 || !pointer.is(Datum::Kind::Pointer)) {
        return;
    }
    Contents& contents = pointer.region->contents;
    if (value.is(Datum::Kind::TensorMap)) {
        contents.held = std::make_shared<const Datum>(value);
        return;
    }
    const Datum real = toReal(value);
    contents.low = std::min(contents.low, real.low);
    contents.high = std::max(contents.high, real.high);
    contents.origins |= value.origins;
    contents.formula.reset();
    const bool first = contents.stores++ == 0;
    const auto highest = value.is(Datum::Kind::Integer) ? Bounds(algebra_, path_).highest(value.number) : std::nullopt;
    if (!highest) {
        contents.highest.reset();
    } else if (first || (contents.highest && highest->value.value() > contents.highest->value())) {
        contents.highest = highest->value;
    }
    if (highest && first && turns_.size() == 1 && pointer.number == Poly::of(turns_[0]) * sizeOf(pointer.type) &&
        !value.number.has([&](const Atom& atom) { return atom.kind == Atom::Kind::Range && &atom != turns_[0]; })) {
        contents.formula = value.number;
        contents.index = turns_[0];
    }
}

} // namespace tutti::evidence
