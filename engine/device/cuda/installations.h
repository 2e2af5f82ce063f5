// The places where parts of NVIDIA's toolkit are installed. Nothing here loads a library.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti::cuda {

/// A toolkit, a conda environment, or Python's packages of one major version. It may lack any part.
struct Installation {
    Path root;
    std::string variable; ///< "CUDA_HOME" or "CUDA_PATH", if that names it.
    std::vector<Path> libraries;
    std::vector<Path> headers;
    Path nvcc;

    /// The files of a library such as "nvrtc", under the names that programs load them by, and the newest first.
    std::vector<Path> filesOf(const std::string& library) const;
    /// That of its runtime library or NVRTC, or 0.
    int majorVersion() const;
    bool hasHeader(const std::string& name) const;
};

/// The number after ".so." in the library's name, or 0.
int majorVersionOf(const Path& library);

/// The variable by which the user has chosen a toolkit, or nothing.
std::optional<std::string> homeVariable();

/// Those that the environment names and those in the usual places below `system`, in order of preference.
std::vector<Installation> findInstallations(const Path& system = "/");

/// Those among the packages of the Python on PATH, wherever a shim or a .pth file puts them. This starts Python.
std::vector<Installation> askPythonForInstallations();

} // namespace tutti::cuda
