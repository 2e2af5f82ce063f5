// A user's options for CUDA, in the spelling of nvcc or of NVRTC, made fit for either.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti::cuda {

/// 90 for "sm_90", "sm_90a" or "compute_90", and 0 for anything else.
int architectureNumber(const std::string& name);

class CompilerOptions {
public:
    /// Those that choose the kind of output, its files or its architectures are left out of both spellings. One that is
    /// unknown is kept, so that the compiler refuses it. Files of options are looked for from `folder`.
    explicit CompilerOptions(const std::vector<std::string>& words, const Path& folder = ".");

    /// Without those that are about host code or linking.
    std::vector<std::string> forNvrtc() const;
    std::vector<std::string> forNvcc() const { return nvcc_; }
    /// For nvcc, likewise without linking, and so for device code that is whole.
    std::vector<std::string> forCubin() const { return cubin_; }

    /// What to compile for, such as "sm_90a" for a GPU of "sm_90". The options can choose among the targets of that
    /// very GPU, and no other, so that the code always loads. `compiler` is a CUDA version.
    std::string target(const std::string& architecture, std::pair<int, int> compiler = {13, 0}) const;
    /// nvcc's option for that target alone. -arch would add PTX for the plain target, which lacks wgmma.
    std::string gencode(const std::string& architecture, std::pair<int, int> compiler = {13, 0}) const;

private:
    struct Known;

    void add(const Known& known, const std::string& value);
    void addUnknown(const std::string& word, bool forwards);
    void addForNvcc(const std::string& word);

    std::vector<std::string> nvrtc_;
    std::vector<std::string> systemFolders_; ///< NVRTC has only -I, so these go last.
    std::vector<std::string> nvcc_;
    std::vector<std::string> cubin_;
    std::vector<std::string> targets_; ///< Such as "90a".
};

} // namespace tutti::cuda
