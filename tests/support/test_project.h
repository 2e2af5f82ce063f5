// A small project in a temporary folder, with a compile cache of its own.
#pragma once

#include "support/support.h"
#include "tune/tune_project.h"

namespace tutti::test {

/// The kernel is `void work(int n, const float* in, float* out)`, and the reference sets out[i] = 2 * in[i].
class TestProject {
public:
    /// `body` is C that runs after the kernel has written the right answer.
    explicit TestProject(const std::string& space, const std::string& body = {});

    const Path& folder() const { return folder_; }
    Path database() const { return folder_ / "results.sqlite"; }
    void write(const std::string& name, const std::string& text) const;
    void setBody(const std::string& body) const;
    /// Changes the kernel's object in the project file.
    void edit(const std::function<void(Json& kernel)>& change);

    /// Exhaustively on OpenMP, unless `request` says otherwise.
    SweepOutcome tune(const SweepObserver& observer = {}) const;
    SweepOutcome tune(RunControl& control, const SweepObserver& observer = {}) const;
    /// The current results of the last experiment, in the order measured.
    std::vector<FullResult> results() const;
    /// 0 if there is no database yet.
    std::size_t rows() const;

    TuneRequest request{.sweep = {.devices = {"openmp:0"}, .strategy = "exhaustive"}};

private:
    TemporaryFolder root_;
    Path folder_;
    ScopedVariable cache_;
    Json kernel_;
};

/// Every result of the database's last experiment, in the order measured.
std::vector<FullResult> resultsIn(const Path& database);

} // namespace tutti::test
