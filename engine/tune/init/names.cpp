#include "tune/init/names.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"

#include <array>
#include <optional>

namespace tutti::evidence {
namespace {

std::optional<std::int64_t> smallValueOf(const std::string& name) {
    const std::string lower = lowerCase(name);
    if (nameHas(name, {"padded"})) {
        return std::nullopt;
    }
    if (nameHas(name, {"offset", "pad", "start", "begin", "first", "shift", "past"}) || lower.starts_with("off") ||
        lower.ends_with("offs") || isAnyOf(lower, {"p0", "p1", "p2", "ph", "pw"})) {
        return 0;
    }
    if (nameHas(name, {"dilat", "flag", "mode"}) || lower.starts_with("inc") || lower.ends_with("dir")) {
        return 1;
    }
    if (nameHas(name, {"radius", "iter", "step", "filter", "mask", "kernel", "ksize", "repeat", "taps", "window",
                       "halo", "seed"}) ||
        isAnyOf(lower, {"kw", "kh"})) {
        return 3;
    }
    if (nameHas(name, {"head_size", "head_dim", "headdim", "headsize"})) {
        return 64;
    }
    if (nameHas(name, {"heads", "n_head", "topk", "top_k"}) || lower == "nh") {
        return 8;
    }
    return nameHas(name, {"bins"}) ? std::optional<std::int64_t>(256) : std::nullopt;
}

} // namespace

bool nameHas(const std::string& text, std::initializer_list<const char*> parts) {
    return std::ranges::any_of(
        parts, [lower = lowerCase(text)](const char* part) { return lower.find(lowerCase(part)) != lower.npos; });
}

bool namedLikeBlock(const std::string& name) {
    return (nameHas(name, {"block", "local_size", "localsize", "group", "wg", "thread", "bdim", "bsize", "tpb"}) ||
            lowerCase(name) == "bs") &&
           !nameHas(replaced(lowerCase(name), "size", "_size"), {"per_thread", "perthread", "blocks", "groups"});
}

bool namedLikeTunable(const std::string& name) {
    return namedLikeBlock(name) ||
           nameHas(name, {"tile", "unroll", "vec", "chunk", "item", "per_", "perthread", "wpt", "ept", "coarse", "use_",
                          "pad", "warps", "stages"}) ||
           isAnyOf(lowerCase(name), {"ts", "bm", "bn", "bk", "tm", "tn", "wm", "wn", "bx", "by", "tx", "ty", "vw"});
}

bool namedLikeSize(const std::string& name) {
    const std::string lower = lowerCase(name);
    return isAnyOf(lower, {"m", "n", "k", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk", "nnz"}) ||
           lower.starts_with("ld") || (lower.starts_with("ne") && lower.find_first_of("0123456789") == 2) ||
           lower.starts_with("n_") ||
           nameHas(name, {"size", "len", "count", "num", "width", "height", "depth", "rows", "cols", "columns", "dim",
                          "stride", "pitch", "elem", "batch"});
}

bool namedLikeStride(const std::string& name) {
    static const Pattern brief(R"(^(ld[a-z]?|(nb|s)\d+)$)");
    return nameHas(name, {"stride", "pitch"}) || brief.find(lowerCase(name)).has_value();
}

bool namedLikeSwitch(const std::string& name) {
    return nameHas(name, {"use_", "enable", "with_"});
}

bool namedLikeHelper(const std::string& name) {
    return nameHas("_" + name + "_", {"_ref_", "reference", "naive", "baseline", "_plain_", "gold", "_serial_", "_init",
                                      "warmup", "_check", "verify", "_print", "_random", "_compare", "_cpu_"});
}

bool definesProblem(const std::string& name) {
    if (nameHas(name, {"warp_size", "warpsize", "wavefront", "debug", "verbose", "depth", "max_", "_tiles"})) {
        return true;
    }
    return !namedLikeTunable(name) && (namedLikeSize(name) || nameHas(name, {"radius", "filter", "mask", "iter",
                                                                             "steps", "bins", "warp", "seed"}));
}

bool isPredefined(const std::string& name) {
    const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
    return std::ranges::any_of(std::array{"_",     "CL_",    "CLK_",   "CU",     "HIP",      "M_",     "FLT_",
                                          "DBL_",  "INT",    "UINT",   "LONG_",  "SIZE_MAX", "EXIT_",  "RAND_",
                                          "CHAR_", "UCHAR_", "SHRT_",  "CLOCK",  "HUGE_",    "NDEBUG", "cl_",
                                          "FP_",   "ULONG_", "LLONG_", "USHRT_", "ULLONG_",  "HALF_",  "memory_"},
                               starts) ||
           isAnyOf(name,
                   {"NULL", "INFINITY", "NAN", "MAXFLOAT", "I", "EOF", "defined", "kernel_tuner", "true", "false"});
}

bool inCapitals(const std::string& name) {
    return std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

bool mayBeLarge(const std::string& name) {
    return !smallValueOf(name);
}

std::int64_t usualInteger(const std::string& name) {
    return smallValueOf(name).value_or(1024);
}

std::int64_t usualTunable(const std::string& name) {
    const std::string lower = lowerCase(name);
    if (namedLikeSwitch(name) || nameHas(name, {"pad"})) {
        return 0;
    }
    if (nameHas(name, {"tile_size_"})) {
        return 1;
    }
    if (isAnyOf(lower, {"bm", "bn"}) || nameHas(name, {"chunk"})) {
        return 64;
    }
    if (lower == "bk") {
        return 8;
    }
    if (namedLikeBlock(name) || nameHas(name, {"tile"}) || isAnyOf(lower, {"ts", "bx", "by"})) {
        return 16;
    }
    return nameHas(name, {"warp_size", "warpsize"}) ? 32 : 4;
}

double usualReal(const std::string& name) {
    if (nameHas(name, {"eps"})) {
        return 1e-5;
    }
    if (nameHas(name, {"min", "low"})) {
        return -0.5;
    }
    return nameHas(name, {"max", "high", "beta", "prob", "decay", "momentum", "thresh"}) ? 0.5 : 1.5;
}

} // namespace tutti::evidence
