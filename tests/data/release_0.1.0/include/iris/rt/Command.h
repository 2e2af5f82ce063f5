// A task's kernel launch, as a custom policy sees it.
#ifndef IRIS_RT_COMMAND_H
#define IRIS_RT_COMMAND_H

#include <stddef.h>

#include <string>

namespace iris {
namespace rt {

class Kernel {
public:
    explicit Kernel(const std::string& name) : name_(name) {}

    const char* name() const { return name_.c_str(); }

private:
    std::string name_;
};

class Command {
public:
    Command(const std::string& kernel, const size_t* global)
        : kernel_(kernel), global_{global[0], global[1], global[2]} {}

    Kernel* kernel() { return &kernel_; }
    /// Three sizes, of which the unused are 1.
    size_t* gws() { return global_; }
    size_t gws(int dimension) const { return global_[dimension]; }

private:
    Kernel kernel_;
    size_t global_[3];
};

} // namespace rt
} // namespace iris

#endif
