// What the interpreter knows of the C library and of the runtimes of CUDA and HIP.
#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/names.h"

namespace tutti::evidence {
namespace {

/// The number in a name such as CU_TENSOR_MAP_SWIZZLE_128B, or 0.
std::int64_t bytesInName(const std::string& name) {
    const std::size_t start = name.rfind('_') + 1;
    return name.ends_with('B') ? integerLiteral(name.substr(start, name.size() - start - 1)).value_or(0) : 0;
}

const Datum& fieldOf(const Datum& object, std::string_view name) {
    static const Datum none;
    const Cell* cell = object.field(name);
    return cell != nullptr ? cell->value : none;
}

std::vector<Datum> pointedAtBy(const Datum& list) {
    return listOf(list.cells, [](const Cell* cell) {
        return cell->value.is(Datum::Kind::Address) ? cell->value.cells[0]->value : Datum();
    });
}

} // namespace

std::optional<Datum> Interpreter::allocation(const std::string& name, Data& arguments) {
    const std::size_t count = arguments.size();
    if (isAnyOf(name, {"malloc", "calloc", "aligned_alloc", "_mm_malloc"}) && count > 0) {
        Poly bytes = integerOf(arguments[name == "aligned_alloc" ? count - 1 : 0]);
        bytes = name == "calloc" ? algebra_.apply("*", bytes, integerOf(arguments.back())) : bytes;
        Datum pointer = Datum::pointer(makeRegion({.bytes = bytes}), {"void"});
        if (name == "calloc") {
            pointer.region->contents = {.stores = 1, .low = 0, .high = 0, .highest = 0};
        }
        return pointer;
    }
    if (count < 2 || !isAnyOf(name, {"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc",
                                     "cudaHostMalloc", "cudaMallocAsync", "posix_memalign"})) {
        return std::nullopt;
    }
    if (Cell* cell = pointedAt(arguments[0]).cell) {
        const Poly bytes = integerOf(arguments[name == "posix_memalign" ? count - 1 : 1]);
        set(cell, convert(Datum::pointer(makeRegion({.name = cell->name, .bytes = bytes}), {"void"}), cell->type, ""));
    }
    return Datum::integer(0);
}

void Interpreter::copyMemory(const Datum& to, const Datum& from, const Datum& bytes) {
    if (!onHost_) {
        const Poly count = integerOf(bytes);
        touch(Touch::Kind::Read, from, count);
        touch(Touch::Kind::Write, to, count);
    }
    if (to.is(Datum::Kind::Address)) {
        Cell* cell = to.cells[0];
        const bool whole = from.is(Datum::Kind::Address) && from.type.number == cell->type.number;
        set(cell, convert(whole ? from.cells[0]->value : Datum(), cell->type, cell->name));
    } else if (onHost_ && exploring_ == 0 && to.is(Datum::Kind::Pointer) && from.is(Datum::Kind::Pointer)) {
        to.region->contents = from.region->contents;
        to.region->contents.origins = from.region->bit;
    } else if (from.is(Datum::Kind::Address) || from.is(Datum::Kind::List)) {
        for (const Cell* cell : from.cells) {
            storeContents(to, cell->value);
        }
    }
}

std::optional<Datum> Interpreter::transfer(const std::string& name, Data& arguments) {
    if (arguments.size() < 3) {
        return std::nullopt;
    }
    if (isAnyOf(name, {"memcpy", "memmove", "cudaMemcpy", "cudaMemcpyAsync", "cudaMemcpyToSymbol", "cudaMemcpyHtoD",
                       "cudaMemcpyToSymbolAsync", "__builtin_memcpy"})) {
        copyMemory(arguments[0], arguments[1], arguments[2]);
    } else if (isAnyOf(name, {"memset", "cudaMemset", "cudaMemsetAsync"})) {
        touch(Touch::Kind::Write, arguments[0], integerOf(arguments[2]));
        if (onHost_ && exploring_ == 0 && arguments[0].is(Datum::Kind::Pointer)) {
            const bool zero = arguments[1].isSteady() && arguments[1].number.value() == 0;
            arguments[0].region->contents =
                zero ? Contents{.stores = 1, .low = 0, .high = 0, .highest = 0} : Contents();
        }
    } else if (onHost_ && name == "fill") {
        storeContents(arguments[0], arguments[2]);
    } else if (onHost_ && name == "memcmp" && arguments[0].region != nullptr && arguments[1].region != nullptr) {
        seen.compared.emplace(loadFromMemory(arguments[0]).origins, loadFromMemory(arguments[1]).origins);
        return Datum();
    } else {
        return std::nullopt;
    }
    return Datum::integer(0);
}

/// cudaLaunchKernelEx and its kind.
void Interpreter::launchByConfiguration(Data& arguments, bool packed) {
    const Datum configuration = load(pointedAt(arguments[0]));
    if (configuration.field("gridDim") == nullptr) {
        return;
    }
    LaunchShape shape{tripleOf(fieldOf(configuration, "gridDim")), tripleOf(fieldOf(configuration, "blockDim")),
                      integerOf(fieldOf(configuration, "dynamicSmemBytes"))};
    for (const Cell* attribute : fieldOf(configuration, "attrs").cells) {
        const Datum& value = fieldOf(attribute->value, "val");
        shape.cooperative = shape.cooperative || value.field("cooperative") != nullptr;
        if (const Cell* cluster = value.field("clusterDim")) {
            shape.cluster = Triple{1, 1, 1};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const Datum& extent = fieldOf(cluster->value, std::string(1, "xyz"[axis]));
                (*shape.cluster)[axis] = extent.isSteady() ? extent.number : 1;
            }
        }
    }
    launch(arguments[1], shape, packed ? pointedAtBy(arguments.back()) : Data(arguments.begin() + 2, arguments.end()));
}

void Interpreter::encodeTensorMap(Data& arguments) {
    const std::int64_t rank = arguments[2].isSteady() ? arguments[2].number.value() : 0;
    if (rank < 1 || rank > 5 || !arguments[3].is(Datum::Kind::Pointer) || std::ssize(arguments[4].cells) < rank ||
        std::ssize(arguments[5].cells) < rank - 1 || std::ssize(arguments[6].cells) < rank) {
        return;
    }
    TensorMapShape map{.region = arguments[3].region,
                       .swizzle = bytesInName(arguments[9].text),
                       .promotion = bytesInName(arguments[10].text)};
    for (std::int64_t i = rank - 1; i >= 0; --i) {
        map.shape.push_back(integerOf(arguments[4].cells[i]->value));
        map.box.push_back(integerOf(arguments[6].cells[i]->value));
        if (i > 0) {
            map.strideBytes.push_back(integerOf(arguments[5].cells[i - 1]->value));
        }
    }
    store(pointedAt(arguments[0]),
          {.kind = Datum::Kind::TensorMap, .map = std::make_shared<const TensorMapShape>(map)});
}

std::optional<Datum> Interpreter::runtimeCall(const std::string& name, Data& arguments) {
    const std::size_t count = arguments.size();
    const auto units = [&] { return Datum::integer(Poly::of(algebra_.shared("compute_units", 132, Role::Device))); };
    if (isAnyOf(name, {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) && count >= 4) {
        launch(arguments[0],
               {tripleOf(arguments[1]), tripleOf(arguments[2]), count > 4 ? integerOf(arguments[4]) : 0, std::nullopt,
                name != "cudaLaunchKernel"},
               pointedAtBy(arguments[3]));
    } else if (name == "cudaLaunchKernelGGL" && count >= 5) {
        launch(arguments[0], {tripleOf(arguments[1]), tripleOf(arguments[2]), integerOf(arguments[3])},
               {arguments.begin() + 5, arguments.end()});
    } else if (name.starts_with("cudaLaunchKernelEx") && count >= 2) {
        launchByConfiguration(arguments, name.ends_with('C'));
    } else if (nameHas(name, {"TensorMapEncode"}) && count == 12) {
        encodeTensorMap(arguments);
    } else if (name == "cudaDeviceGetAttribute" && count > 1 && nameHas(arguments[1].text, {"processorCount"})) {
        store(pointedAt(arguments[0]), units());
    } else if (name == "cudaDeviceGetAttribute" && count > 1 && nameHas(arguments[1].text, {"PerBlockOptin"})) {
        const Poly most = Poly::of(algebra_.shared("max_dynamic_shared_mem_per_block", 227 * 1024, Role::Device));
        store(pointedAt(arguments[0]), Datum::integer(most));
    } else if (name.starts_with("cudaOccupancyMaxPotentialBlockSize") && count > 1) {
        store(pointedAt(arguments[0]), units());
        store(pointedAt(arguments[1]), Datum::integer(256));
    } else if (name.starts_with("cudaOccupancyMaxActiveBlocks") && count > 0) {
        store(pointedAt(arguments[0]), Datum::integer(1));
    } else if (!isAnyOf(name, {"cudaFree", "cudaFreeAsync", "free", "printf", "fprintf", "cudaMemPrefetchAsync"})) {
        return std::nullopt;
    }
    return Datum::integer(0);
}

/// A function that the source does not define.
Datum Interpreter::callLibrary(const Datum& function, Data& arguments) {
    const std::string name = function.text.starts_with("hip") ? "cuda" + function.text.substr(3) : function.text;
    if (!arguments.empty() &&
        isAnyOf(name, {"forward", "move", "aligned_size_t", "raw_pointer_cast", "__builtin_assume_aligned",
                       "__builtin_expect", "HIP_SYMBOL", "__cvta_generic_to_global"})) {
        return arguments[0];
    }
    if (!arguments.empty() && (nameHas(name, {"assert"}) || name.ends_with("_CHECK"))) {
        if (arguments[0].isSteady()) {
            require(arguments[0].number);
        }
        return {};
    }
    if (name == "rand" || name == "random") {
        return Datum::integer(Poly::of(algebra_.range("random", INT32_MAX)));
    }
    if (name == "drand48") {
        return Datum::real(0, 1);
    }
    for (const auto part : {&Interpreter::mathematics, &Interpreter::deviceMemory, &Interpreter::allocation,
                            &Interpreter::transfer, &Interpreter::runtimeCall}) {
        if (std::optional<Datum> result = (this->*part)(name, arguments)) {
            return std::move(*result);
        }
    }
    if (std::optional<Datum> result = groups(name, function, arguments)) {
        return std::move(*result);
    }
    Datum result = Datum::unknown(onHost_ && !name.empty() ? name + "(" : "");
    for (const Datum& argument : arguments) {
        if (argument.lambda != nullptr && onHost_) { // As in a macro that dispatches on a type.
            callValue(argument, {});
        }
        if (argument.is(Datum::Kind::Pointer) && argument.region->slot >= 0 && exploring_ == 0) {
            seen.unknownCalls.insert(function.text);
        }
        if (argument.is(Datum::Kind::Pointer) && onHost_ && exploring_ == 0 && !argument.type.constant &&
            argument.region->contents.isZero()) {
            argument.region->contents = {};
        }
        escape(argument, nameHas(name, {"store", "shared_to_global"}));
        result.origins |= argument.origins;
        if (!result.text.empty() && result.text.size() < 1000) {
            result.text += (argument.isSteady() ? std::to_string(argument.number.value()) : argument.text) + ",";
        }
    }
    return result;
}

} // namespace tutti::evidence
