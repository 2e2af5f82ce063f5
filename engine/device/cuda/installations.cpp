#include "device/cuda/installations.h"

#include "core/error.h"
#include "core/lists.h"
#include "device/tools.h"

#include <cstring>
#include <glob.h>
#include <set>
#include <sstream>
#include <sys/utsname.h>

namespace tutti::cuda {
namespace {

/// What matches a shell's pattern below the folder, with higher version numbers first.
std::vector<Path> matching(const Path& folder, const std::string& pattern) {
    std::string escaped;
    for (const char letter : (folder / "").string()) {
        escaped += std::strchr("*?[\\", letter) != nullptr ? std::string{'\\', letter} : std::string{letter};
    }
    glob_t found{};
    std::vector<Path> paths;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe unless it expands ~.
    if (glob((escaped + pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    globfree(&found);
    std::erase_if(paths, [](const Path& path) {
        std::error_code absent;
        return !exists(path, absent);
    });
    std::ranges::sort(paths,
                      [](const Path& one, const Path& other) { return strverscmp(one.c_str(), other.c_str()) > 0; });
    return paths;
}

/// Adds those that are not there yet under another name.
void addFolders(std::vector<Path>& folders, const Path& root, const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) {
        for (const Path& folder : matching(root, pattern)) {
            std::error_code absent;
            if (std::ranges::none_of(folders, [&](const Path& known) { return equivalent(known, folder, absent); })) {
                folders.push_back(folder);
            }
        }
    }
}

/// A relative folder is left out, since it would start from whichever project a worker runs in.
std::vector<Path> absoluteFoldersIn(const std::string& list, char separator) {
    std::vector<Path> folders;
    std::istringstream items(list);
    for (std::string item; std::getline(items, item, separator);) {
        if (item.starts_with('/')) {
            folders.push_back((Path(item) / "").lexically_normal().parent_path());
        }
    }
    return folders;
}

std::vector<Path> foldersOfVariable(const char* name) {
    return absoluteFoldersIn(environmentVariable(name).value_or(""), ':');
}

class InstallationFinder {
public:
    InstallationFinder() {
        utsname system{};
        uname(&system);
        machine_ = system.machine;
    }

    /// Takes whatever a user might call the toolkit's home: a prefix, or a folder of Python's at any level.
    void look(const Path& root) {
        std::error_code absent;
        if (!is_directory(root, absent) || !seen_.insert(weakly_canonical(root, absent)).second) {
            return;
        }
        if (root.parent_path().filename() == "nvidia" && root.filename().string().starts_with("cuda_")) {
            addSplitPackages(root.parent_path());
        } else {
            addPrefix(root);
        }
        if (root.parent_path().filename() == "targets") {
            look(root.parent_path().parent_path());
        }
        for (const char* pattern : {"lib*/python3*/*-packages/nvidia", "nvidia"}) {
            std::ranges::for_each(matching(root, pattern), [this](const Path& folder) { addPackages(folder); });
        }
        if (root.filename() == "nvidia") {
            addPackages(root);
        }
        lookAt(root, "cuda/[0-9]*"); // A release of the HPC SDK holds several toolkits.
    }

    void lookAt(const Path& folder, const std::string& pattern) {
        std::ranges::for_each(matching(folder, pattern), [this](const Path& root) { look(root); });
    }

    void lookAtLibraries(const Path& folder) {
        if (!matching(folder, "libnvrtc.so*").empty() || !matching(folder, "libcupti.so*").empty()) {
            if (isAnyOf(folder.filename().string(), {"lib", "lib64"})) {
                look(folder.parent_path());
            } else if (folder.filename() != "stubs") {
                Installation bare{.root = folder, .libraries = {folder}};
                addFolders(bare.headers, folder.parent_path(), {"include", "include/cccl"});
                add(std::move(bare));
            }
        }
    }

    /// The prefix of the first such program on PATH, and that of what it links to.
    void lookAtProgram(const std::string& name) {
        for (const Path& folder : foldersOfVariable("PATH")) {
            if (std::error_code absent; is_regular_file(folder / name, absent)) {
                const Path real = weakly_canonical(folder / name, absent);
                if (name == "nvcc") { // It finds its other programs only if it is started by its real path.
                    look(real.parent_path().parent_path());
                    add({.root = folder, .nvcc = real.filename() == name ? real : folder / name});
                } else {
                    look(folder.parent_path());
                }
                return;
            }
        }
    }

    std::string variable;
    std::vector<Installation> found;

private:
    void addPrefix(const Path& root) {
        const std::string target = "targets/" + std::string(machine_ == "aarch64" ? "*" : machine_) + "-linux/";
        Installation prefix{.root = root};
        addFolders(prefix.libraries, root,
                   {"lib64", target + "lib", "lib/" + machine_ + "-linux-gnu", "lib", "extras/CUPTI/lib64"});
        for (const std::string& folder : {std::string("include"), target + "include"}) {
            // Other libraries' headers are of use only where the toolkit's lie among them.
            if (!matching(root, folder + "/cuda_runtime.h").empty() || !matching(root, folder + "/nv/target").empty()) {
                addFolders(prefix.headers, root, {folder, folder + "/cccl"});
            }
        }
        if (root.parent_path().filename() == "cuda") { // The HPC SDK keeps cuBLAS and its kin apart.
            const Path mathematics = root.parent_path().parent_path() / "math_libs" / root.filename();
            addFolders(prefix.libraries, mathematics, {"lib64"});
            addFolders(prefix.headers, mathematics, {"include"});
        }
        if (std::error_code absent; is_regular_file(root / "bin/nvcc", absent)) {
            prefix.nvcc = root / "bin/nvcc";
        }
        add(std::move(prefix));
    }

    /// Since CUDA 13 the packages share one prefix.
    void addPackages(const Path& folder) {
        lookAt(folder, "cu[0-9]*");
        addSplitPackages(folder);
    }

    /// Before that each had its own.
    void addSplitPackages(const Path& folder) {
        Installation packages{.root = folder};
        addFolders(packages.libraries, folder, {"cu[!0-9]*/lib", "n*/lib"});
        addFolders(packages.headers, folder, {"cuda_cccl/include", "cu[!0-9]*/include", "n*/include"});
        add(std::move(packages));
    }

    void add(Installation installation) {
        const bool hasLibrary =
            std::ranges::any_of(std::array{"nvrtc", "cudart", "cupti", "cublas"},
                                [&](const char* name) { return !installation.filesOf(name).empty(); });
        const bool isKnown = std::ranges::any_of(found, [&](const Installation& other) {
            return other.root == installation.root ||
                   (!hasLibrary && !other.nvcc.empty() && other.nvcc == installation.nvcc);
        });
        if (!isKnown && (hasLibrary || !installation.nvcc.empty() || installation.hasHeader("cuda_runtime.h"))) {
            installation.variable = variable;
            found.push_back(std::move(installation));
        }
    }

    std::string machine_;
    std::set<Path> seen_;
};

} // namespace

std::vector<Path> Installation::filesOf(const std::string& library) const {
    std::vector<Path> files;
    for (const Path& folder : libraries) {
        // Asking for the likely names is far quicker than listing a system's folder of libraries.
        const std::string stem = "lib" + library + ".so.";
        constexpr int newestMajor = 20;
        for (int major = newestMajor; major >= 11; --major) {
            if (std::error_code absent; exists(folder / (stem + std::to_string(major)), absent)) {
                files.push_back(folder / (stem + std::to_string(major)));
            }
        }
        for (int minor = 8; minor >= 0; --minor) { // CUDA 11 has the minor version in the name.
            if (std::error_code absent; exists(folder / (stem + "11." + std::to_string(minor)), absent)) {
                files.push_back(folder / (stem + "11." + std::to_string(minor)));
            }
        }
        if (std::error_code absent; files.empty() && exists(folder / ("lib" + library + ".so"), absent)) {
            files.push_back(weakly_canonical(folder / ("lib" + library + ".so"), absent));
        }
    }
    return files;
}

int Installation::majorVersion() const {
    for (const char* library : {"cudart", "nvrtc", "cublas"}) {
        if (const std::vector<Path> files = filesOf(library); !files.empty()) {
            return majorVersionOf(files.front());
        }
    }
    return 0;
}

bool Installation::hasHeader(const std::string& name) const {
    return std::ranges::any_of(headers, [&](const Path& folder) {
        std::error_code absent;
        return exists(folder / name, absent);
    });
}

int majorVersionOf(const Path& library) {
    const std::string name = library.filename();
    const std::size_t mark = name.find(".so.");
    return mark == std::string::npos ? 0 : static_cast<int>(std::strtol(name.c_str() + mark + 4, nullptr, 10));
}

std::optional<std::string> homeVariable() {
    for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
        if (environmentVariable(name)) {
            return name;
        }
    }
    return std::nullopt;
}

std::vector<Installation> findInstallations(const Path& system) {
    InstallationFinder finder;
    const auto lookAtVariable = [&](const char* name) {
        std::ranges::for_each(foldersOfVariable(name), [&](const Path& root) { finder.look(root); });
    };
    if (const auto variable = homeVariable()) {
        finder.variable = *variable;
        lookAtVariable(variable->c_str());
        finder.variable.clear();
    }
    finder.look(system / "usr/local/cuda");
    for (const Path& folder : foldersOfVariable("LD_LIBRARY_PATH")) {
        finder.lookAtLibraries(folder);
    }
    finder.lookAtProgram("nvcc");
    std::ranges::for_each(std::array{"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NVHPC_ROOT"}, lookAtVariable);
    finder.look(system / "usr");
    finder.lookAtProgram("python3");
    for (const Path& home : foldersOfVariable("HOME")) {
        finder.look(home / ".local");
    }
    for (const char* pattern : {"usr/local/cuda-*", "usr/local", "opt/cuda", "opt/nvidia/hpc_sdk/Linux_*/[0-9]*"}) {
        finder.lookAt(system, pattern);
    }
    return std::move(finder.found);
}

std::vector<Installation> askPythonForInstallations() try {
    InstallationFinder finder;
    for (const Path& folder :
         absoluteFoldersIn(outputOf({{"python3", "-c", "import sys; print(*sys.path, sep='\\n')"}}), '\n')) {
        finder.lookAt(folder, "nvidia");
    }
    return std::move(finder.found);
} catch (const Error&) {
    return {};
}

} // namespace tutti::cuda
