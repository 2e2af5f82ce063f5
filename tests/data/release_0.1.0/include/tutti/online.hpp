// Tunes a program while it runs, from C++17. <tutti/online.h> describes each call. Nothing here throws.
#pragma once

#include <memory>
#include <string>
#include <tutti/online.h>
#include <type_traits>

namespace tutti::online {

/// True if the call succeeded.
struct Outcome {
    int code = TUTTI_OK;
    const char* message = ""; ///< Until the next call that fails.

    explicit operator bool() const { return code == TUTTI_OK; }
};

class Tuner {
public:
    explicit Tuner(const std::string& name) : tuner_(tutti_online_create(name.c_str()), tutti_online_destroy) {}

    /// For the C functions, such as tutti_online_use_mpi().
    tutti_online* handle() const { return tuner_.get(); }

    Outcome addRange(const std::string& name, int64_t first, int64_t last, int64_t step = 1) {
        return outcome(tutti_online_add_range(handle(), name.c_str(), first, last, step));
    }
    Outcome addValues(const std::string& name, const std::string& values) {
        return outcome(tutti_online_add_values(handle(), name.c_str(), values.c_str()));
    }
    Outcome require(const std::string& condition) { return outcome(tutti_online_require(handle(), condition.c_str())); }
    Outcome loadSpace(const std::string& file) { return outcome(tutti_online_load_space(handle(), file.c_str())); }
    Outcome set(const std::string& name, const std::string& value) {
        return outcome(tutti_online_set(handle(), name.c_str(), value.c_str()));
    }
    Outcome option(const std::string& name, const std::string& value) {
        return outcome(tutti_online_option(handle(), name.c_str(), value.c_str()));
    }
    template <typename Function = void()>
    Outcome addFunction(const std::string& file, const std::string& name, const std::string& flags = {},
                        Function* fallback = nullptr) {
        return outcome(tutti_online_add_function(handle(), file.c_str(), name.c_str(), flags.c_str(),
                                                 reinterpret_cast<tutti_function>(fallback)));
    }
    Outcome addKernel(const std::string& file, const std::string& name, const std::string& flags = {}) {
        return outcome(tutti_online_add_kernel(handle(), file.c_str(), name.c_str(), flags.c_str()));
    }

    Outcome start() { return outcome(tutti_online_start(handle())); }
    Outcome fetch() { return outcome(tutti_online_fetch(handle())); }

    Outcome get(const char* name, int& value) { return outcome(tutti_online_get_int(handle(), name, &value)); }
    Outcome get(const char* name, int64_t& value) { return outcome(tutti_online_get_int64(handle(), name, &value)); }
    Outcome get(const char* name, double& value) { return outcome(tutti_online_get_double(handle(), name, &value)); }
    Outcome get(const char* name, bool& value) {
        int64_t number = value ? 1 : 0;
        const Outcome got = get(name, number);
        value = number != 0;
        return got;
    }
    Outcome get(const char* name, std::string& value) {
        const char* text = nullptr;
        const Outcome got = outcome(tutti_online_get_text(handle(), name, &text));
        if (text != nullptr) {
            value = text;
        }
        return got;
    }
    template <typename Function, typename = std::enable_if_t<std::is_function_v<Function>>>
    Outcome get(const char* name, Function*& function) {
        auto plain = reinterpret_cast<tutti_function>(function);
        const Outcome got = outcome(tutti_online_get_function(handle(), name, &plain));
        function = reinterpret_cast<Function*>(plain);
        return got;
    }
    Outcome getKernel(const char* name, const void*& image, const char*& entry) {
        return outcome(tutti_online_get_kernel(handle(), name, &image, &entry));
    }

    Outcome report(double cost) { return outcome(tutti_online_report(handle(), cost)); }
    Outcome reportTime() { return outcome(tutti_online_report_time(handle())); }
    Outcome reject(const std::string& reason) { return outcome(tutti_online_reject(handle(), reason.c_str())); }

    bool converged() const { return tutti_online_converged(handle()) != 0; }
    std::string configuration() const { return tutti_online_configuration(handle()); }
    std::string warnings() const { return tutti_online_warnings(handle()); }

private:
    Outcome outcome(int code) const { return {code, code == TUTTI_OK ? "" : tutti_online_error(handle())}; }

    std::unique_ptr<tutti_online, void (*)(tutti_online*)> tuner_;
};

} // namespace tutti::online
