#include "tune/init/draft/declared_arguments.h"

#include "core/error.h"
#include "core/lists.h"
#include "device/symbol_names.h"
#include "tune/init/draft/steering.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

class ArgumentDeclarer {
public:
    ArgumentDeclarer(Draft& draft, const KnownCall& call, NamedValues& size)
        : draft_(draft), call_(call), size_(size), dry_(draft), program_(*draft.sources.program),
          steering_(steeringNames(program_, draft.routine)) {}

    DeclaredArgument declare(const KnownArgument& known, const KnownCall::Argument& placed) {
        if (!placed.slot) {
            return {.name = known.symbol, .isUsed = isMentioned(known.symbol)};
        }
        const Slot& slot = draft_.slots[*placed.slot];
        if (slot.type.name.starts_with("cudaTextureObject") || slot.type.name.starts_with("cudaSurfaceObject")) {
            throw Error::badInput(
                fmt::format("its argument {} is a texture or a surface, which a project cannot hold", slot.name));
        }
        DeclaredArgument argument{.name = slot.name,
                                  .isStruct = slot.kind == Slot::Kind::Struct && slot.type.record != nullptr};
        if (slot.kind == Slot::Kind::Local) {
            describeLocal(argument, slot, static_cast<std::int64_t>(known.localBytes));
        } else if (slot.kind == Slot::Kind::Map) {
            for (const Poly& side : slot.map.box) {
                argument.box.emplace_back(textOf(side), side.value());
            }
        } else if (slot.symbol != nullptr && !slot.type.extents.empty()) {
            argument.arrayType = typeIn(slot.type.pointee());
        }
        for (const KnownCall::Place& place : placed.places) {
            argument.parts.push_back(partAt(place));
        }
        return argument;
    }

private:
    bool isMentioned(const std::string& variable) const {
        return std::ranges::any_of(program_.reachedFrom(draft_.routine),
                                   [name = FunctionName::of(variable).bare()](const Routine* routine) {
                                       return routine->words.contains(name);
                                   });
    }

    std::string textOf(const Poly& poly) {
        const Poly plain = draft_.folded(poly);
        for (const Atom* symbol : plain.symbols()) {
            if (symbol->role == Role::Size && findValue(size_, symbol->name) == nullptr) {
                size_.push_back({symbol->name, symbol->value});
            }
        }
        return plain.text();
    }

    /// Local memory is never less than the program gave, unless the kernel's indexing gives exactly that.
    void describeLocal(DeclaredArgument& argument, const Slot& slot, std::int64_t bytes) {
        const auto each = static_cast<std::int64_t>(traitsOf(slot.number.element).size);
        const Poly length = slot.length * (slot.elementBytes(draft_.language()).value() / each);
        if (bytes % each != 0) {
            return;
        }
        argument.arrayType = slot.number.element;
        if (hasRole(length, Role::Parameter) && length.value() > 0) {
            const Poly scaled = draft_.algebra.roundedUp(length * (bytes / each), length.value());
            argument.localLength =
                textOf(length.value() * each == bytes ? length : draft_.algebra.apply("max", bytes / each, scaled));
        }
    }

    std::vector<DataType> fieldsOf(const DataType& type) const {
        return listOf(draft_.host->makeObject(type).cells, [](const Cell* cell) { return cell->type; });
    }

    /// The one type of all the numbers in it, if it holds nothing else.
    std::optional<ElementType> typeIn(const DataType& type, int depth = 0) const {
        if (type.pointers > 0 || depth > 4) {
            return std::nullopt;
        }
        if (type.number || type.record == nullptr) {
            return type.number ? std::optional(type.number->element) : std::nullopt;
        }
        const auto types = listOf(fieldsOf(type), [&](const DataType& field) { return typeIn(field, depth + 1); });
        return !types.empty() && std::ranges::count(types, types.front()) == std::ssize(types) ? types.front()
                                                                                               : std::nullopt;
    }

    void findHeldTypes(const DataType& element, DeclaredMemory& memory) const {
        std::size_t position = 0;
        for (const DataType& field :
             element.record != nullptr && element.pointers == 0 ? fieldsOf(element) : std::vector{element}) {
            DataType single = field;
            single.extents.clear();
            const std::size_t alignment = std::clamp<std::int64_t>(draft_.host->sizeOf(single).value(), 1, 8);
            position = (position + alignment - 1) / alignment * alignment;
            if (const auto type = field.pointers == 1 ? typeIn(single.pointee()) : std::nullopt) {
                memory.heldTypes[position] = *type;
            }
            position += draft_.host->sizeOf(field).value();
        }
        memory.stride = std::max<std::int64_t>(draft_.host->sizeOf(element).value(), 1);
    }

    DeclaredMemory memoryOf(std::size_t place) const {
        const Slot& slot = draft_.slots[place];
        const Observations& seen = dry_.seen();
        const std::vector<const Touch*> touches = dry_.touchesOf(place);
        const bool followed = seen.complete && !seen.escaped.contains(static_cast<int>(place));
        DeclaredMemory memory{.type = typeIn(slot.type.pointee())};
        const auto hasType = [&](const Touch* touch) {
            return touch->number && touch->number->element == slot.number.element;
        };
        if (slot.type.name == "void" && slot.type.pointers == 1 && followed && !touches.empty() &&
            std::ranges::all_of(touches, hasType)) {
            memory.type = slot.number.element;
        }
        const std::size_t size = memory.type ? traitsOf(*memory.type).size : 1;
        memory.mayHoldPointers = !memory.type || (!isFloating(*memory.type) && (size == 8 || (size == 1 && !followed)));
        memory.mayBeWritten = !slot.type.constant || slot.type.pointers > 1;
        if (followed && call_.hasAllValues && slot.reach && slot.lead == 0 && slot.reach->value() > 0) {
            memory.reach = slot.reach->value();
            memory.mayBeWritten = slot.access != Access::Read;
        }
        findHeldTypes(slot.type.pointee(), memory);
        return memory;
    }

    DeclaredPart partAt(const KnownCall::Place& place) {
        const Slot& slot = draft_.slots[place.slot];
        DeclaredPart part{.name = slot.name, .position = place.position, .number = slot.number, .count = place.count};
        if (slot.kind != Slot::Kind::Number && slot.kind != Slot::Kind::Struct) {
            part.number = {ElementType::Int64};
            part.memory = slot.kind == Slot::Kind::Buffer ? memoryOf(place.slot) : DeclaredMemory();
            return part;
        }
        const Poly value = slot.value.is(Datum::Kind::Integer) ? draft_.folded(slot.value.number) : Poly();
        const bool isTuned = hasRole(value, Role::Parameter);
        const auto isNamed = [&](const Atom* symbol) { return findValue(size_, symbol->name) != nullptr; };
        if (place.count == 1 && !value.constant() && (isTuned || std::ranges::all_of(value.symbols(), isNamed))) {
            part.formula = textOf(value);
        }
        const auto isInLaunch = [&](Atom* symbol) {
            const auto has = [&](const Poly& poly) { return poly.has(symbol); };
            const LaunchShape& shape = *draft_.shape;
            return std::ranges::any_of(shape.grid, has) || std::ranges::any_of(shape.block, has) ||
                   has(shape.sharedBytes);
        };
        part.steers = !isFloating(slot.number.element) &&
                      (slot.isField || slot.symbol != nullptr || isTuned || steering_.contains(slot.name) ||
                       std::ranges::any_of(value.symbols(), isInLaunch));
        return part;
    }

    Draft& draft_;
    const KnownCall& call_;
    NamedValues& size_;
    DryRun dry_;
    SourceProgram& program_;
    std::set<std::string> steering_;
};

} // namespace

std::vector<DeclaredArgument> declaredArguments(Draft& draft, const KnownLaunch& launch, const KnownCall& call,
                                                NamedValues& size) {
    ArgumentDeclarer declarer(draft, call, size);
    std::vector<DeclaredArgument> arguments;
    arguments.reserve(launch.arguments.size());
    for (const KnownArgument& known : launch.arguments) {
        arguments.push_back(declarer.declare(known, call.arguments.at(arguments.size())));
    }
    return arguments;
}

} // namespace tutti::evidence
