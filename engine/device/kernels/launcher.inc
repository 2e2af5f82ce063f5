// What a launcher's entry needs. TUTTI_GPU(Name) is the runtime's cudaName or hipName.
struct tutti_status {
    TUTTI_GPU(Error_t) tutti_code;
};

// `launcher(...), tutti_status{}` keeps the error that a launcher returns, and passes over anything else.
inline tutti_status operator,(TUTTI_GPU(Error_t) tutti_code, tutti_status) {
    return {tutti_code};
}

// The text of that error, or else of the runtime's last one. A query of unfinished work is no error.
static const char* tutti_error(tutti_status tutti_returned) {
    const TUTTI_GPU(Error_t) tutti_last = TUTTI_GPU(GetLastError)();
    const TUTTI_GPU(Error_t) tutti_code = tutti_returned.tutti_code ? tutti_returned.tutti_code : tutti_last;
    return tutti_code && tutti_code != TUTTI_GPU(ErrorNotReady) ? TUTTI_GPU(GetErrorString)(tutti_code) : nullptr;
}

#define TUTTI_ENTRY extern "C" __attribute__((visibility("default"))) const char*

static void (*tutti_watch)(void*, const unsigned long*);
static void* tutti_watcher;

// Every <<<...>>> begins with this call of the runtime, which the linker sends here.
extern "C" unsigned TUTTI_REAL_PUSH(dim3, dim3, size_t, void*);
extern "C" unsigned TUTTI_WRAP_PUSH(dim3 tutti_grid, dim3 tutti_block, size_t tutti_bytes, void* tutti_stream) {
    const unsigned long tutti_sizes[] = {tutti_grid.x,  tutti_grid.y,  tutti_grid.z, tutti_block.x,
                                         tutti_block.y, tutti_block.z, tutti_bytes};
    if (tutti_watch) {
        tutti_watch(tutti_watcher, tutti_sizes);
    }
    return TUTTI_REAL_PUSH(tutti_grid, tutti_block, tutti_bytes, tutti_stream);
}
