#include "iris/kernel_files.h"

#include "core/hash.h"
#include "core/shared_library.h"
#include "device/backends.h"
#include "runtime/kernels/variant_executable.h"

#include <elf.h>
#include <iris/iris.h>

namespace tutti::iris {

/// The library keeps a launch's arguments in globals, so one thread calls it at a time.
class KernelFiles::OpenMpLibrary {
public:
    explicit OpenMpLibrary(const Path& file) : hash(contentHash(readRawFile(file, 1024 * mebibyte))) {
        const SharedLibrary library({absolute(file)}, "Build it with Tutti's <iris/iris_openmp.h>");
        int (*initialize)() = nullptr;
        library.bind(select_, "iris_openmp_kernel");
        library.bind(setValue_, "iris_openmp_setarg");
        library.bind(setMemory_, "iris_openmp_setmem");
        library.bind(launch_, "iris_openmp_launch");
        library.bindOptional(initialize, "iris_openmp_init");
        library.bindOptional(finalize_, "iris_openmp_finalize");
        if (initialize != nullptr) {
            initialize();
        }
    }
    OpenMpLibrary(const OpenMpLibrary&) = delete;
    OpenMpLibrary& operator=(const OpenMpLibrary&) = delete;
    ~OpenMpLibrary() {
        if (finalize_ != nullptr) {
            finalize_();
        }
    }

    bool has(const std::string& kernel) {
        const std::scoped_lock lock(mutex_);
        return select_(kernel.c_str()) == IRIS_SUCCESS;
    }

    void run(const tasks::Invocation& invocation) {
        const tasks::Step& step = invocation.step();
        const std::scoped_lock lock(mutex_);
        select_(step.kernel->name.c_str());
        for (std::size_t place = 0; place < step.arguments.size(); ++place) {
            const runtime::Argument& argument = step.arguments[place];
            if (argument.isMemory()) {
                setMemory_(static_cast<int>(place), invocation.address(place));
            } else if (argument.kind != runtime::Argument::Kind::Local) {
                setValue_(static_cast<int>(place), argument.size, invocation.address(place));
            }
        }
        runtime::Range range = step.range;
        if (launch_(static_cast<int>(range.dimensions), range.offset.data(), range.global.data()) == IRIS_ERROR) {
            throw Error::failure("iris_openmp_launch() returned IRIS_ERROR");
        }
    }

    const std::string hash;

private:
    std::mutex mutex_;
    int (*select_)(const char*) = nullptr;
    int (*setValue_)(int, std::size_t, void*) = nullptr;
    int (*setMemory_)(int, void*) = nullptr;
    int (*launch_)(int, std::size_t*, std::size_t*) = nullptr;
    int (*finalize_)() = nullptr;
};

namespace {

using Loader = std::function<std::unique_ptr<tasks::Executable>(tasks::DeviceContext&, const tasks::Step&)>;

class LibraryKernel : public tasks::Executable {
public:
    explicit LibraryKernel(std::shared_ptr<KernelFiles::OpenMpLibrary> library) : library_(std::move(library)) {
        hash = library_->hash;
    }

    void run(const tasks::Invocation& invocation) override { library_->run(invocation); }

private:
    std::shared_ptr<KernelFiles::OpenMpLibrary> library_;
};

/// Programs come with a file for every back end, of which some may not build here. Another device then runs the task.
class ForgivingCode : public tasks::Code {
public:
    ForgivingCode(const Path& file, Loader loader) : loader_(std::move(loader)) { name = file.filename(); }

    std::unique_ptr<tasks::Executable> load(tasks::DeviceContext& context, const tasks::Step& step) override {
        try {
            return loader_(context, step);
        } catch (const Error& error) {
            std::fprintf(stderr, "iris: warning: %s is not used for '%s': %s\n", context.info.id.c_str(),
                         step.kernel->name.c_str(), error.what());
            return nullptr;
        }
    }

private:
    Loader loader_;
};

/// Source, or code that has been compiled for one vendor's GPUs.
Loader loaderOf(const Path& file, const std::string& code, Language language, const std::string& kernel) {
    const bool ptx = language == Language::Cuda && code.find(".address_size") != std::string::npos;
    if (!ptx && !code.starts_with(ELFMAG) && !code.starts_with("__CLANG_OFFLOAD_BUNDLE__")) {
        const std::shared_ptr<tasks::Code> source = tasks::makeSourceCode({file}, kernel, language);
        return [source](tasks::DeviceContext& context, const tasks::Step& step) { return source->load(context, step); };
    }
    return [=](tasks::DeviceContext& context, const tasks::Step& step) -> std::unique_ptr<tasks::Executable> {
        if (findBackend(context.info.backend).languages.front() != language) {
            return nullptr;
        }
        const Variant variant{tasks::withArgumentsOf(step, {language}, kernel), {code, {kernel}}};
        auto loaded = std::make_unique<tasks::VariantExecutable>(context, variant, step,
                                                                 tasks::VariantExecutable::Launches::FollowRange);
        loaded->hash = contentHash(code);
        return loaded;
    };
}

} // namespace

std::optional<Path> KernelFiles::find(const std::string& key, const std::string& usual) const {
    const Path name = settings_(key).value_or(usual);
    for (const Path& file : {name, settings_("KERNEL_DIR").value_or(".") / name}) {
        if (std::error_code ignored; is_regular_file(file, ignored)) {
            return file;
        }
    }
    return std::nullopt;
}

runtime::Kernel KernelFiles::kernel(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = kernels_.find(name); known != kernels_.end()) {
        return known->second;
    }
    std::vector<std::unique_ptr<tasks::Code>> variants;
    if (const auto file = find("KERNEL_BIN_OPENMP", "kernel.openmp.so")) {
        variants.push_back(std::make_unique<ForgivingCode>(
            *file, [this, file, name](tasks::DeviceContext& context, const tasks::Step&) {
                if (const std::scoped_lock loading(mutex_); context.isHost() && !library_) {
                    library_ = std::make_shared<OpenMpLibrary>(*file);
                }
                return context.isHost() && library_->has(name) ? std::make_unique<LibraryKernel>(library_) : nullptr;
            }));
    }
    const auto add = [&](Language language, std::optional<Path> file,
                         const std::optional<Path>& otherwise = std::nullopt) {
        if (!file) {
            file = otherwise;
        }
        const std::string code = file ? readFile(*file, 256 * mebibyte) : "";
        if (file && (code.find(name) != std::string::npos || code.find("#include \"") != std::string::npos ||
                     code.find("##") != std::string::npos)) {
            variants.push_back(std::make_unique<ForgivingCode>(*file, loaderOf(*file, code, language, name)));
        }
        return file.has_value();
    };
    const bool cuda = add(Language::Cuda, find("KERNEL_BIN_CUDA", "kernel.ptx"), find("KERNEL_SRC_CUDA", "kernel.cu"));
    if (!cuda || core_.machine->select("hip") != 0) {
        add(Language::Hip, find("KERNEL_BIN_HIP", "kernel.hip"), find("KERNEL_SRC_HIP", "kernel.hip.cpp"));
    }
    add(Language::OpenCl, find("KERNEL_SRC_SPV", "kernel.cl"));
    return kernels_[name] = core_.kernel(name, std::move(variants));
}

std::string KernelFiles::whereLooked() const {
    return "Kernels are looked for in kernel.openmp.so, kernel.cl, kernel.ptx, kernel.cu, kernel.hip and "
           "kernel.hip.cpp, in the current folder and then in " +
           settings_("KERNEL_DIR").value_or("IRIS_KERNEL_DIR");
}

} // namespace tutti::iris
