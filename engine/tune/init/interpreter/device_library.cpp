// What the interpreter knows of the functions and variables that kernels have built in.
#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/names.h"

namespace tutti::evidence {

std::optional<Datum> Interpreter::mathematics(const std::string& name, Data& arguments) {
    const std::size_t count = arguments.size();
    if (count == 2 && isAnyOf(name, {"min", "max", "umin", "umax", "MIN", "MAX", "fmin", "fmax", "fminf", "fmaxf"})) {
        return combine(nameHas(name, {"min"}) ? "min" : "max", arguments[0], arguments[1]);
    }
    if (count == 3 && name == "clamp") {
        return combine("min", combine("max", arguments[0], arguments[1]), arguments[2]);
    }
    if (count >= 2 && (name.ends_with("mul24") || name == "mad24")) {
        const Datum product = combine("*", arguments[0], arguments[1]);
        return count == 3 ? combine("+", product, arguments[2]) : product;
    }
    if (count == 2 && isAnyOf(name, {"ceil_div", "ceilDiv", "cdiv", "DivideAndRoundUp"})) {
        return Datum::integer(algebra_.roundedUp(integerOf(arguments[0]), integerOf(arguments[1])));
    }
    if (name.starts_with("make_")) {
        if (const std::optional<DataType> type = builtInType({Syntax::Name, name.substr(5)})) {
            return construct(*type, arguments);
        }
    }
    if (count == 0 || arguments[0].is(Datum::Kind::Pointer)) {
        return std::nullopt;
    }
    Datum& first = arguments[0];
    if (isAnyOf(name, {"ceil", "ceilf", "floor", "floorf"}) && (first.divisor != 0 || first.is(Datum::Kind::Integer))) {
        const Poly divisor = first.divisor == 0 ? Poly(1) : first.divisor;
        return Datum::integer(name[0] == 'c' ? algebra_.roundedUp(first.number, divisor)
                                             : algebra_.apply("/", first.number, divisor));
    }
    if (isAnyOf(name, {"__float2half", "__float2half_rn", "__float2bfloat16", "__half2float", "__bfloat162float"})) {
        return toReal(first);
    }
    const bool isRoot = nameHas(name, {"sqrt"});
    if (isRoot || isAnyOf(name, {"log", "logf", "__logf", "log2", "log2f", "log10", "log10f", "native_log"})) {
        seen.wantPositive |= first.origins;
        const Datum real = toReal(first);
        if (isRoot && real.low > 0 && real.low == real.high) {
            const double root = nameHas(name, {"rsqrt"}) ? 1 / std::sqrt(real.low) : std::sqrt(real.low);
            return Datum::real(root, root);
        }
        return Datum::real(-HUGE_VAL, HUGE_VAL);
    }
    if (isAnyOf(name, {"pow", "powf"}) && count == 2) {
        const Datum base = toReal(first);
        const Datum power = toReal(arguments[1]);
        if (base.low == base.high && power.low == power.high && base.low > 0) {
            return Datum::real(std::pow(base.low, power.low), std::pow(base.low, power.low));
        }
        return Datum::real(-HUGE_VAL, HUGE_VAL);
    }
    if (isAnyOf(name, {"sin", "sinf", "cos", "cosf", "tanh", "tanhf"})) {
        return Datum::real(-1, 1);
    }
    if (isAnyOf(name, {"fabs", "fabsf", "exp", "expf", "__expf"})) {
        return Datum::real(-HUGE_VAL, HUGE_VAL);
    }
    return std::nullopt;
}

std::optional<Datum> Interpreter::deviceMemory(const std::string& name, Data& arguments) {
    const auto pointer = std::ranges::find(arguments, Datum::Kind::Pointer, &Datum::kind);
    if (pointer == arguments.end() || onHost_) {
        return std::nullopt;
    }
    const Poly size = sizeOf(pointer->type);
    if (name.starts_with("__ld") || name == "__builtin_nontemporal_load") {
        return loadFromMemory(*pointer);
    }
    if (name.starts_with("__st") || name == "__builtin_nontemporal_store") {
        touch(Touch::Kind::Write, *pointer, size);
    } else if (name.starts_with("atom") || name.starts_with("unsafeAtomic") || name.starts_with("__atomic") ||
               name.starts_with("__sync_")) {
        touch(Touch::Kind::Atomic, *pointer, size);
    } else if ((name.starts_with("vload") || name.starts_with("vstore")) && arguments.size() >= 2) {
        const std::size_t digits = name.find_first_of("123468");
        const Poly lanes = digits == std::string::npos ? 1 : integerLiteral(name.substr(digits)).value_or(1);
        const Datum start = advanced(*pointer, integerOf(arguments[arguments.size() - 2]) * lanes);
        touch(name[1] == 'l' ? Touch::Kind::Read : Touch::Kind::Write, start, size * lanes);
    } else if (name.ends_with("memcpy_async") && arguments.end() - pointer >= 3) {
        const Poly bytes = pointer[2].isSteady() ? pointer[2].number : size;
        touch(Touch::Kind::Write, pointer[0], bytes);
        touch(Touch::Kind::Read, pointer[1], bytes);
    } else if (name.ends_with("_matrix_sync") && arguments.size() >= 3) { // Its tile is taken to be 16 by 16.
        touch(name[0] == 'l' ? Touch::Kind::Read : Touch::Kind::Write, *pointer,
              (integerOf(arguments[2]) * 15 + 16) * size);
    } else if (!nameHas(name, {"prefetch"})) {
        return std::nullopt;
    }
    return Datum();
}

Datum Interpreter::threadValue(const std::string& name, std::size_t axis) {
    if (!run_ || axis > 2) {
        return {};
    }
    SeenRun& run = seen.runs[*run_];
    if (name == "blockDim") {
        run.readsBlockSize[axis] = true;
        return Datum::integer(run.shape.block[axis]);
    }
    if (name == "gridDim") {
        return Datum::integer(run.shape.grid[axis]);
    }
    run.usesAxis[axis] = true;
    run.readsThread[axis] = run.readsThread[axis] || name == "threadIdx";
    const Atom* atom = name == "threadIdx" ? run.thread[axis] : run.block[axis];
    if (atom->highest == Poly()) {
        return Datum::integer(0);
    }
    return Datum::integer(Poly::of(name == "threadIdx" ? run.thread[axis] : run.block[axis]));
}

/// A cooperative group is an object whose text says its kind, and whose number is a tile's size.
Datum Interpreter::groupValue(const Datum& group, const std::string& method) {
    SeenRun& run = seen.runs[*run_];
    if (method == "sync") {
        run.syncsGrid = run.syncsGrid || group.text == "this_grid";
        return {};
    }
    if (!isAnyOf(method, {"thread_rank", "size", "num_threads", "meta_group_rank", "meta_group_size", "block_rank",
                          "num_blocks", "group_index", "thread_index", "group_dim"}) ||
        !isAnyOf(group.text, {"this_grid", "this_thread_block", "tiled_partition"})) {
        return {};
    }
    if (method.ends_with("_index") || method == "group_dim") {
        static const std::map<std::string, std::string> variables{
            {"group_index", "blockIdx"}, {"thread_index", "threadIdx"}, {"group_dim", "blockDim"}};
        Datum triple = makeObject({"dim3", NumberKind{ElementType::UInt32, 3}});
        const std::array<bool, 3> used = run.usesAxis;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            triple.cells[axis]->value = threadValue(variables.at(method), axis);
        }
        run.usesAxis = used;
        return triple;
    }
    const auto value = [&](const char* name) { return threadValue(name, 0).number; };
    const bool ranks = method.ends_with("rank");
    if (method == "block_rank" || method == "num_blocks") {
        return Datum::integer(value(ranks ? "blockIdx" : "gridDim"));
    }
    if (group.text == "tiled_partition" && !ranks && method != "meta_group_size") {
        return Datum::integer(group.number);
    }
    Poly result = value(ranks ? "threadIdx" : "blockDim");
    if (run.shape.block[1].value() > 1 && run.shape.block[1].constant()) {
        result = ranks ? result + threadValue("threadIdx", 1).number * run.shape.block[0] : result * run.shape.block[1];
    }
    if (group.text == "this_grid") {
        result = ranks ? value("blockIdx") * value("blockDim") + result : value("gridDim") * result;
    } else if (group.text == "tiled_partition") {
        result = algebra_.apply(method.starts_with("meta") ? "/" : "%", result, group.number);
    }
    return Datum::integer(result);
}

std::optional<Datum> Interpreter::groups(const std::string& name, const Datum& function, Data& arguments) {
    if (!run_) {
        return std::nullopt;
    }
    SeenRun& run = seen.runs[*run_];
    run.usesWarps = run.usesWarps || nameHas(name, {"shfl", "ballot", "syncwarp", "tiled_partition"});
    run.readsClock = run.readsClock || name == "clock" || name == "clock64";
    if (isAnyOf(name, {"this_grid", "this_thread_block", "tiled_partition"})) {
        Datum group{.kind = Datum::Kind::Object, .number = 32, .text = name};
        if (function.type.arguments && !function.type.arguments->empty() &&
            function.type.arguments->front().isSteady()) {
            group.number = function.type.arguments->front().number;
        }
        return group;
    }
    if (name == "sync" && !arguments.empty()) {
        return groupValue(arguments[0], name);
    }
    if (!name.starts_with("get_") || arguments.size() != 1 || !arguments[0].isSteady()) {
        return std::nullopt;
    }
    const auto value = [&](const char* variable) { return threadValue(variable, arguments[0].number.value()); };
    static const std::map<std::string, const char*> plain{{"get_local_id", "threadIdx"},
                                                          {"get_group_id", "blockIdx"},
                                                          {"get_local_size", "blockDim"},
                                                          {"get_num_groups", "gridDim"}};
    if (const auto found = plain.find(name); found != plain.end()) {
        return value(found->second);
    }
    if (name == "get_global_id") {
        return combine("+", combine("*", value("blockIdx"), value("blockDim")), value("threadIdx"));
    }
    if (name == "get_global_size") {
        return combine("*", value("gridDim"), value("blockDim"));
    }
    return name == "get_global_offset" ? std::optional(Datum::integer(0)) : std::nullopt;
}

} // namespace tutti::evidence
