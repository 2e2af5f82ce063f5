// What a program declares before it starts to tune.
#pragma once

#include "device/kernel_spec.h"
#include "space/space.h"

#include <tutti/online.h>

namespace tutti::online {

/// An error with a code of its own in the C interface.
struct Misuse : Error {
    Misuse(int status, std::string cause) : Error(Kind::BadInput, {}, std::move(cause)), code(status) {}

    int code;
};

/// The code for any exception.
int codeOf(const std::exception& problem);

struct Options {
    std::string database; ///< Empty for none.
    std::string strategy; ///< Empty for the usual one.
    std::string plugin;
    std::size_t budget = 0; ///< 0 for the usual one.
    std::size_t seed = 0;
    std::size_t samples = 1;
    std::size_t warmup = 0;
    std::string defaults;
    std::optional<double> unitSeconds; ///< What a cost of 1 stands for, if costs are times.
    double drift = 0.2;
    std::size_t driftWindow = 20;
    std::string device;
    std::size_t jobs = 1;
    bool fresh = false;
    bool quiet = false;

    /// Refuses an unknown name or an unfit value.
    void set(const std::string& name, const std::string& value);
};

/// A function or kernel whose variants are compiled.
struct Code {
    Path file;
    std::string name;
    std::vector<std::string> flags;
    bool onGpu = false;
    tutti_function fallback = nullptr;
};

struct Setup {
    std::string name;
    Path folder; ///< Where relative paths start, wherever the program goes later.
    SpaceOutline outline;
    std::optional<Path> spaceFile;
    std::vector<Setting> constants;
    std::vector<Code> codes;
    Options options;

    explicit Setup(std::string title);

    void addParameter(const std::string& parameter, const std::string& values);
    void require(const std::string& condition);
    void loadSpace(const Path& file);
    void setConstant(const std::string& constant, const std::string& value);
    void addCode(Code code);
    /// The options in $TUTTI_ONLINE override the program's.
    void readEnvironment();
};

} // namespace tutti::online
