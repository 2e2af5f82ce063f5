// What mpirun or srun has told this process, before MPI is started.
#pragma once

#include "core/files.h"

#include <cstdlib>

namespace tutti {

inline std::optional<int> firstNumberIn(std::initializer_list<const char*> variables) {
    for (const char* name : variables) {
        if (const auto text = environmentVariable(name)) {
            return std::atoi(text->c_str());
        }
    }
    return std::nullopt;
}

inline std::optional<int> launcherRank() {
    return firstNumberIn({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
}

inline std::optional<int> launcherSize() {
    return firstNumberIn({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

} // namespace tutti
