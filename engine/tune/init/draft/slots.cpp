#include "tune/init/draft/slots.h"

#include "core/lists.h"
#include "core/text.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

class SlotMaker {
public:
    SlotMaker(Draft& draft, const SeenCall& call) : draft_(draft), host_(*draft.host), call_(call) {}

    void addParameters() {
        const Routine& routine = draft_.routine;
        for (std::size_t i = 0; i < routine.parameters.size(); ++i) {
            const Node& parameter = routine.parameters[i];
            const std::string name = parameter.text.empty() ? fmt::format("argument_{}", i + 1) : parameter.text;
            DataType type = known(host_.typeOfVariable(parameter, routine, draft_.templateArguments));
            const std::size_t place = add(name, type, i < call_.arguments.size() ? call_.arguments[i] : Datum(), 0);
            if (parameter.parts[0].shared) {
                draft_.slots[place].kind = Slot::Kind::Local;
            }
            draft_.passed.push_back(place);
        }
    }

    /// The device's variables that the code uses, and that only the host can have set.
    void addSymbols() {
        SourceProgram& program = *draft_.sources.program;
        const std::vector<const Routine*> reached = program.reachedFrom(draft_.routine);
        for (const Global& global : program.declarations().globals) {
            const auto uses = [&](const Routine* routine) { return routine->words.contains(global.name); };
            if (global.node.kind != Syntax::Variable || !global.node.parts[0].onDevice ||
                !global.node.parts[2].isMissing() || std::ranges::none_of(reached, uses) || draft_.slots.size() > 256) {
                continue;
            }
            const DataType type = host_.typeOfVariable(global.node, global, {});
            const auto set = call_.globals.find(global.name);
            Slot& slot =
                draft_.slots[add(global.qualifiedName(), type, set == call_.globals.end() ? Datum() : set->second, 0)];
            slot.symbol = &global;
            if (type.pointers > 0) {
                draft_.doubt = fmt::format("the host sets the pointer {}, which a project cannot", global.name);
            }
        }
    }

private:
    /// A type in capitals that nothing declares is a macro that the build must define.
    DataType known(DataType type) {
        if (!type.number && type.record == nullptr && draft_.sources.program->wantsMacro(type.name)) {
            if (!contains(draft_.options, "-D" + type.name + "=float")) {
                draft_.options.push_back("-D" + type.name + "=float");
                draft_.guesses.push_back(fmt::format("{0} is taken to be float. Give -D {0}=TYPE if not.", type.name));
            }
            type.number = NumberKind();
        }
        return type;
    }

    std::size_t append(Slot slot) {
        draft_.slots.push_back(std::move(slot));
        return draft_.slots.size() - 1;
    }

    Contents contentsOf(const Region* region) const {
        const auto found = call_.memory.find(region);
        return found == call_.memory.end() ? Contents() : found->second;
    }

    std::size_t add(const std::string& name, const DataType& type, const Datum& value, int depth) {
        const std::shared_ptr<const Datum> held = contentsOf(value.region).held;
        if (value.map || (held && held->map)) {
            const std::size_t map = addMap(value.map ? name : name + "_map", value.map ? *value.map : *held->map);
            return value.map ? map : append({.kind = Slot::Kind::PointerToMap, .name = name, .parts = {map}});
        }
        const bool isNull = value.is(Datum::Kind::Integer) && value.number.value() == 0;
        if (type.name.ends_with("Stream_t") || (type.isPointer() && isNull)) {
            return append({.kind = Slot::Kind::Null, .name = name, .type = type});
        }
        if (type.name == "CUtensorMap") {
            draft_.doubt = fmt::format("the source does not show how the tensor map {} is made", name);
        }
        if (type.isPointer()) {
            return addBuffer(name, type, value);
        }
        if ((type.record != nullptr || (type.number && type.number->lanes > 1)) && depth < 4) {
            return addStruct(name, type, value, depth);
        }
        if (!type.number) {
            draft_.doubt = fmt::format("the type of {}, {}, is unknown", name, type.name);
        }
        Slot slot{.name = name, .type = type, .number = type.number.value_or(NumberKind{ElementType::Int32})};
        const bool isChoice = slot.number.element == ElementType::Bool || type.enumeration;
        if (isFloating(slot.number.element)) {
            const bool given = value.is(Datum::Kind::Real) && std::isfinite(value.low + value.high);
            const double number = given ? (value.low + value.high) / 2 : usualReal(name);
            slot.value = Datum::real(number, number);
            if (!given) {
                draft_.guesses.push_back(fmt::format("{} is taken to be {}.", name, number));
            }
        } else if (value.isSteady() && (!isChoice || !hasRole(value.number, Role::Free))) {
            slot.value = value;
            if (value.number.has([](const Atom& atom) { return atom.stale; })) {
                draft_.doubt =
                    fmt::format("the host computes {} in a loop, from a size that the source does not give", name);
            }
        } else if (isChoice) {
            slot.value = Datum::integer(0);
            draft_.guesses.push_back(fmt::format("{} is taken to be {}.", name, type.enumeration ? "0" : "false"));
        } else {
            slot.value = Datum::integer(Poly::of(draft_.algebra.symbol("", usualInteger(name), Role::Free)));
        }
        return append(std::move(slot));
    }

    std::size_t addStruct(const std::string& name, const DataType& type, const Datum& value, int depth) {
        Slot slot{.kind = Slot::Kind::Struct, .name = name, .type = type, .number = type.number.value_or(NumberKind())};
        for (const Cell* field : host_.makeObject(type).cells) {
            if (draft_.slots.size() > 1000) {
                throw Error::badInput("a kernel's arguments may have at most 1,000 fields");
            }
            const Cell* given = value.field(field->name);
            DataType own = field->type;
            const std::vector<Poly> extents = std::exchange(own.extents, {});
            const std::size_t place =
                add(field->name, own, given != nullptr && extents.empty() ? given->value : Datum(), depth + 1);
            Slot& made = draft_.slots[place];
            made.isField = true;
            made.type.extents = extents;
            if (!extents.empty() && made.value.is(Datum::Kind::Integer)) {
                made.value = Datum::integer(1);
            }
            slot.parts.push_back(place);
        }
        return append(std::move(slot));
    }

    /// The numbers in a struct, if it is taken as a row of them.
    NumberKind numberIn(const DataType& element, const std::string& name) {
        const Datum object = host_.makeObject(element);
        const std::optional<NumberKind> first = object.cells.empty() ? std::nullopt : object.cells[0]->type.number;
        const auto isLikeFirst = [&](const Cell* field) { return first && field->type.number == first; };
        if (!first || !std::ranges::all_of(object.cells, isLikeFirst)) {
            draft_.guesses.push_back(fmt::format("Each struct in {} is taken as numbers like its first field.", name));
        }
        const ElementType type = first ? first->element : ElementType::UInt8;
        const bool fits = host_.sizeOf(element).value() % static_cast<std::int64_t>(traitsOf(type).size) == 0;
        return {fits ? type : ElementType::UInt8};
    }

    std::size_t addBuffer(const std::string& name, const DataType& type, const Datum& value) {
        Slot slot{.kind = Slot::Kind::Buffer, .name = name, .type = type, .source = value.region};
        DataType element = type.pointee();
        element.extents.clear();
        if (element.pointers > 0) {
            draft_.doubt = fmt::format("{} holds pointers, which a project cannot make", name);
        } else if (element.number) {
            slot.number = *element.number;
        } else if (element.record != nullptr) {
            slot.number = numberIn(element, name);
        } else if (value.region != nullptr && value.region->number) {
            slot.number = *value.region->number;
        } else if (element.name != "void") {
            draft_.guesses.push_back(
                fmt::format("{} is taken to hold float32, since {} is unknown.", name, element.name));
            draft_.unseen = fmt::format("what {} holds is unknown", name);
        }
        if (value.region != nullptr && value.number.value() == 0) {
            slot.allocatedBytes = value.region->bytes;
        }
        if (!type.extents.empty() && type.extents[0] != 0 && !slot.allocatedBytes) {
            slot.allocatedBytes = host_.sizeOf(type);
        }
        slot.contents = contentsOf(value.region);
        if (slot.allocatedBytes && slot.allocatedBytes->varies()) {
            slot.allocatedBytes.reset();
        }
        return append(std::move(slot));
    }

    std::size_t addMap(const std::string& name, const TensorMapShape& map) {
        std::size_t target = std::ranges::find(draft_.slots, map.region, &Slot::source) - draft_.slots.begin();
        if (target == draft_.slots.size()) {
            const DataType type{.name = "void", .pointers = 1};
            target = addBuffer(map.region->name.empty() ? name + "_data" : map.region->name, type,
                               Datum::pointer(map.region, {}));
        }
        return append({.kind = Slot::Kind::Map, .name = name, .parts = {target}, .map = map});
    }

    Draft& draft_;
    Interpreter& host_;
    const SeenCall& call_;
};

} // namespace

void makeSlots(Draft& draft, const SeenCall& call) {
    SlotMaker maker(draft, call);
    maker.addParameters();
    maker.addSymbols();
}

} // namespace tutti::evidence
