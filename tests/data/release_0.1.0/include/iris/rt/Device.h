// A device, as a custom policy sees it.
#ifndef IRIS_RT_DEVICE_H
#define IRIS_RT_DEVICE_H

#include <iris/iris.h>

#include <string>

namespace iris {
namespace rt {

class Device {
public:
    Device(int number, int type, const std::string& name) : number_(number), type_(type), name_(name) {}

    int devno() const { return number_; }
    /// One of iris_cpu, iris_nvidia and the others.
    int type() const { return type_; }
    const char* name() const { return name_.c_str(); }

private:
    int number_;
    int type_;
    std::string name_;
};

} // namespace rt
} // namespace iris

#endif
