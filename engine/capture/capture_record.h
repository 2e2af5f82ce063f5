// What a captured project remembers of its program, in capture.json beside it. Users store it, so it has a version.
#pragma once

#include "capture/survey.h"
#include "project/project.h"

namespace tutti::capture {

struct CapturedShape {
    NamedValues size; ///< The project's.
    probe::LaunchPattern pattern;
    /// Numbers that may differ between the launches that match, with the values that they had.
    std::vector<probe::LaunchPattern::Value> free;
    std::size_t number = 0;   ///< Of the captured launch, among the kernel's.
    std::size_t launches = 0; ///< Of this shape, in the program's run.
    Time time = 0;            ///< Of all those.
};

struct CaptureRecord {
    static constexpr int formatVersion = 1;
    static constexpr std::size_t mostCosts = 20;

    struct Parameter {
        std::string name; ///< Of its argument in the project.
        std::size_t bytes = 0;
    };

    std::string kernel;  ///< The project's.
    UserProgram program; ///< Without its environment, which may hold secrets.
    Time programTime = 0;
    std::vector<KernelCost> costs; ///< Of the program's costliest kernels.
    std::string device;
    std::string options; ///< With which an OpenCL program built the kernel.
    std::vector<Parameter> parameters;
    std::vector<CapturedShape> shapes;
    std::vector<std::string> notes;

    /// Whole sentences: what was captured, and the notes.
    std::vector<std::string> story() const;

    static Path fileIn(const Path& folder) { return folder / "capture.json"; }
    static bool existsFor(const Project& project);
    /// Refuses a project that was not captured.
    static CaptureRecord of(const Project& project);
    void save(const Path& folder) const;
};

/// Reads a small JSON file of Tutti's, whose version stands under `key`. Any fault in it is an error that names it.
void readStoredJson(const Path& file, const char* key, int newest, const std::function<void(const Json&)>& read);

} // namespace tutti::capture
