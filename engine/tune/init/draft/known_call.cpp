#include "tune/init/draft/known_call.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/symbol_names.h"
#include "tune/init/draft/host_terms.h"
#include "tune/init/draft/slots.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

std::size_t alignedTo(std::size_t alignment, std::size_t position) {
    return (position + alignment - 1) / alignment * alignment;
}

/// Where OpenCL's driver chose the block, a small one that divides the work stands in for it.
Launch withBlock(Launch launch) {
    for (std::size_t axis = 0; launch.anyBlock && axis < launch.dimensions; ++axis) {
        const std::size_t most = axis == 0 ? 64 / launch.dimensions : 2;
        for (; launch.grid[axis] % 2 == 0 && 2 * launch.block[axis] <= most; launch.grid[axis] /= 2) {
            launch.block[axis] *= 2;
        }
    }
    return launch;
}

Triple tripleFor(const std::array<std::size_t, 3>& sizes) {
    return {static_cast<std::int64_t>(sizes[0]), static_cast<std::int64_t>(sizes[1]),
            static_cast<std::int64_t>(sizes[2])};
}

class KnownCallReader {
public:
    KnownCallReader(Draft& draft, const KnownLaunch& known, bool trustsHost)
        : draft_(draft), known_(known), launch_(withBlock(known.launch)), trustsHost_(trustsHost) {}

    std::optional<KnownCall> read() {
        SeenCall call{&draft_.routine};
        if (trustsHost_) {
            call = findCall(draft_);
            if (!hasSteadyShape(call)) {
                return std::nullopt;
            }
        } else {
            draft_.host =
                std::make_unique<Interpreter>(*draft_.sources.program, draft_.algebra, Interpreter::Mode::Host);
        }
        setTemplateArguments(call.templateArguments);
        makeSlots(draft_, call);
        for (Slot& slot : draft_.slots) {
            slot.contents = {};
        }
        placeArguments();
        draft_.shape = trustsHost_ ? *call.shape : plainShape();
        draft_.launchWasRead = true;
        draft_.requirements = call.conditions;
        HostTerms(draft_).rewrite();
        adoptIntegers();
        return adoptShape() || !trustsHost_ ? std::optional(placed_) : std::nullopt;
    }

private:
    /// From a demangled name, such as `64u`, `true`, `(Mode)2` or `float const*`.
    Datum templateArgumentFor(const std::string& text) const {
        static const Pattern integer(R"(^(\(.*\))?(-?\d{1,18})[ul]*$)");
        if (text == "true" || text == "false") {
            return Datum::integer(text == "true" ? 1 : 0);
        }
        if (const auto found = integer.find(text)) {
            Datum number = Datum::integer(std::stoll(std::string(found->at(2))));
            number.text = found->at(1).empty() ? "" : text;
            return number;
        }
        const std::string name = trimmed(replaced(replaced(text, " const", ""), "*", ""));
        const auto& records = draft_.sources.program->declarations().recordsByName;
        const auto record = records.find(FunctionName::of(name).bare());
        const bool isCompound = name.find('<') != std::string::npos;
        return Datum::ofType({.name = name,
                              .number = isCompound ? std::nullopt : numberKindNamed(name, false),
                              .record = record != records.end() && !isCompound ? record->second : nullptr,
                              .pointers = static_cast<int>(std::ranges::count(text, '*')) * (isCompound ? 0 : 1),
                              .constant = text.find(" const*") != std::string::npos && !isCompound});
    }

    void setTemplateArguments(const std::vector<Datum>& hosts) {
        for (const std::string& text : FunctionName::of(known_.function).templateArguments) {
            const std::size_t place = draft_.templateArguments.size();
            const Datum given = templateArgumentFor(text);
            const Datum own = place < hosts.size() ? hosts[place] : Datum();
            const bool isSame = given.isSteady() ? own.isSteady() && own.number.value() == given.number.value() &&
                                                       own.text.empty() == given.text.empty()
                                                 : replaced(own.spelled(), " ", "") == replaced(text, " ", "");
            draft_.templateArguments.push_back(isSame ? own : given);
        }
    }

    /// Lays a slot out as C does, from `position` on, which it moves to the slot's end. Returns its alignment.
    std::size_t layOut(std::size_t place, std::size_t& position, std::vector<KnownCall::Place>& places) {
        const Slot& slot = draft_.slots[place];
        if (slot.kind == Slot::Kind::Struct && slot.type.record != nullptr) {
            auto alignment = static_cast<std::size_t>(slot.type.record->alignment);
            std::size_t size = 0;
            std::vector<KnownCall::Place> inner;
            for (const std::size_t part : slot.parts) {
                alignment = std::max(alignment, layOut(part, size, inner));
            }
            position = alignedTo(alignment, position);
            for (KnownCall::Place& own : inner) {
                own.position += position;
            }
            append(places, inner);
            position += alignedTo(alignment, size);
            return alignment;
        }
        const bool isNumber = slot.kind == Slot::Kind::Number || slot.kind == Slot::Kind::Struct;
        const auto size = static_cast<std::size_t>(isNumber ? slot.elementBytes(draft_.language()).value() : 8);
        const std::size_t alignment = size % 3 == 0 ? size / 3 : size;
        std::size_t count = 1;
        for (const Poly& extent : slot.isField ? slot.type.extents : std::vector<Poly>()) {
            count *= std::clamp<std::int64_t>(extent.value(), 1, 1 << 16);
        }
        position = alignedTo(alignment, position);
        places.push_back({place, position, count});
        position += size * count;
        return alignment;
    }

    void setNumber(Slot& slot, const std::byte* bytes) {
        const long double value = loadElement(slot.number.element, bytes);
        if (isFloating(slot.number.element)) {
            slot.value = Datum::real(static_cast<double>(value), static_cast<double>(value));
            return;
        }
        const auto integer = static_cast<std::int64_t>(std::min<long double>(value, INT64_MAX));
        if (slot.number.element == ElementType::Bool || slot.type.enumeration) {
            slot.value = Datum::integer(integer);
            return;
        }
        if (!trustsHost_ || !slot.value.isSteady() || !slot.value.text.empty()) {
            slot.value = Datum::integer(draft_.algebra.variable(slot.name, integer));
        }
        integers_.emplace_back(&slot, integer);
    }

    void setValue(const KnownCall::Place& place, const KnownArgument& argument) {
        Slot& slot = draft_.slots[place.slot];
        const std::byte* bytes = &argument.bytes[place.position];
        if (slot.kind == Slot::Kind::Number && place.count == 1) {
            setNumber(slot, bytes);
        } else if (slot.kind == Slot::Kind::Struct && place.count == 1) {
            for (std::size_t lane = 0; lane < std::min(slot.parts.size(), slot.number.lanes); ++lane) {
                setNumber(draft_.slots[slot.parts[lane]], bytes + lane * traitsOf(slot.number.element).size);
            }
        } else if (slot.kind == Slot::Kind::Buffer || slot.kind == Slot::Kind::Null) {
            const auto room = argument.room.find(place.position);
            slot.kind = room != argument.room.end() && slot.type.isPointer() ? Slot::Kind::Buffer : Slot::Kind::Null;
            if (slot.kind == Slot::Kind::Buffer) {
                slot.number = slot.type.pointee().number.value_or(slot.number);
                slot.allocatedBytes = static_cast<std::int64_t>(room->second);
            }
        } else {
            placed_.hasAllValues = placed_.hasAllValues && isFloating(slot.number.element);
        }
    }

    KnownCall::Argument placeArgument(std::size_t place, const KnownArgument& argument) {
        Slot& slot = draft_.slots[place];
        if (slot.kind == Slot::Kind::Buffer && argument.localBytes > 0) { // OpenCL sets a null buffer so.
            slot.kind = Slot::Kind::Null;
        }
        if (argument.localBytes > 0 || slot.kind == Slot::Kind::Map ||
            (slot.symbol != nullptr && !slot.type.extents.empty())) {
            return {place};
        }
        std::size_t size = 0;
        std::vector<KnownCall::Place> places;
        layOut(place, size, places);
        const auto isUnknown = [&](const KnownCall::Place& own) {
            return draft_.slots[own.slot].kind == Slot::Kind::Number && !draft_.slots[own.slot].type.number;
        };
        if (size != argument.bytes.size() || std::ranges::any_of(places, isUnknown)) {
            placed_.hasAllValues = false;
            return {place};
        }
        std::ranges::for_each(places, [&](const KnownCall::Place& own) { setValue(own, argument); });
        return {place, places};
    }

    void placeArguments() {
        std::size_t variables = 0;
        for (const KnownArgument& argument : known_.arguments) {
            if (argument.symbol.empty()) {
                placed_.arguments.push_back(placeArgument(draft_.passed.at(placed_.arguments.size()), argument));
                continue;
            }
            const auto found = std::ranges::find_if(
                draft_.slots, [&](const Slot& slot) { return slot.symbol != nullptr && slot.name == argument.symbol; });
            variables += found != draft_.slots.end() && found->kind != Slot::Kind::Buffer ? 1 : 0;
            placed_.arguments.push_back(found != draft_.slots.end()
                                            ? placeArgument(found - draft_.slots.begin(), argument)
                                            : KnownCall::Argument());
        }
        const auto isPlainVariable = [](const Slot& slot) {
            return slot.symbol != nullptr && slot.kind != Slot::Kind::Buffer;
        };
        placed_.hasAllValues = placed_.hasAllValues && launch_.offset == Launch().offset &&
                               std::cmp_equal(variables, std::ranges::count_if(draft_.slots, isPlainVariable));
    }

    /// An argument such as `block_size`, which has the block's value, is taken to give the block.
    LaunchShape plainShape() const {
        LaunchShape shape{tripleFor(launch_.grid), tripleFor(launch_.block),
                          static_cast<std::int64_t>(launch_.sharedBytes)};
        for (const auto& [slot, value] : integers_) {
            if (auto* extent = std::ranges::find(shape.block, Poly(value));
                extent != shape.block.end() && value > 1 && namedLikeBlock(slot->name)) {
                *extent = slot->value.number;
            }
        }
        return shape;
    }

    void adoptIntegers() {
        std::set<const Atom*> settled;
        for (const auto& [slot, value] : integers_) {
            Atom* symbol = slot->value.number.atom();
            const bool isOpen = symbol != nullptr && symbol->kind == Atom::Kind::Symbol && !symbol->isMacro &&
                                (symbol->role == Role::Size || symbol->guessed);
            if (isOpen && settled.insert(symbol).second) {
                symbol->value = value;
                symbol->guessed = false;
            }
        }
        for (const auto& [slot, value] : integers_) {
            if (!gives(slot->value.number, value)) {
                slot->value = Datum::integer(Poly::of(draft_.addSize(slot->name, value, false)));
            }
        }
    }

    static bool gives(const Poly& formula, std::int64_t value) {
        return formula.value() == value && !hasGuessedSize(formula) && !hasRole(formula, Role::Device) &&
               !hasRole(formula, Role::Free);
    }

    /// The program may have been built with a macro that it was not said to have.
    void adoptBlock(const Poly& extent, std::int64_t value) {
        Atom* symbol = extent.atom();
        if (symbol == nullptr || symbol->value == value) {
            return;
        }
        const auto& macros = draft_.sources.program->text().macros;
        const Tunable* tunable = findBy(draft_.tunables, &Tunable::atom, symbol);
        if (symbol->isMacro && macros.contains(symbol->name) && macros.at(symbol->name).guarded) {
            draft_.notes.push_back(
                fmt::format("{} is taken to be {}, as in the program's block.", symbol->name, value));
            symbol->value = value;
        } else if (tunable != nullptr && tunable->launchOnly) {
            symbol->value = value;
        }
    }

    /// False if the formulas give another block.
    bool adoptShape() {
        LaunchShape& shape = *draft_.shape;
        const LaunchShape plain{tripleFor(launch_.grid), tripleFor(launch_.block),
                                static_cast<std::int64_t>(launch_.sharedBytes), tripleFor(launch_.cluster)};
        const auto mend = [](Poly& formula, const Poly& number) {
            const bool isRight = gives(formula, number.value());
            formula = isRight ? formula : number;
            return isRight;
        };
        bool sameBlock = true;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            adoptBlock(shape.block[axis], plain.block[axis].value());
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sameBlock = mend(shape.block[axis], plain.block[axis]) && sameBlock;
            mend(shape.grid[axis], plain.grid[axis]);
            if (shape.cluster) {
                mend((*shape.cluster)[axis], (*plain.cluster)[axis]);
            }
        }
        mend(shape.sharedBytes, plain.sharedBytes);
        if (!shape.cluster && launch_.blocksPerCluster() > 1) {
            shape.cluster = plain.cluster;
        }
        shape.cooperative = launch_.cooperative;
        std::erase_if(draft_.requirements, hasGuessedSize);
        return sameBlock;
    }

    Draft& draft_;
    const KnownLaunch& known_;
    Launch launch_;
    bool trustsHost_;
    KnownCall placed_;
    std::vector<std::pair<Slot*, std::int64_t>> integers_;
};

} // namespace

std::optional<KnownCall> readKnownCall(Draft& draft, const KnownLaunch& launch, bool trustsHost) {
    return KnownCallReader(draft, launch, trustsHost).read();
}

} // namespace tutti::evidence
