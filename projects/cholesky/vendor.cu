// The steps of tiles.c by cuSOLVER and cuBLAS. Each launcher is passed its task's stream. Calls on different streams
// overlap, so each stream has its own handle.
#include <cublas_v2.h>
#include <cusolverDn.h>

#include <map>

static const double one = 1, minus_one = -1;

static cublasHandle_t blas_on(cudaStream_t stream) {
    static std::map<cudaStream_t, cublasHandle_t> handles;
    cublasHandle_t& handle = handles[stream];
    if (handle == nullptr && cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS) cublasSetStream(handle, stream);
    return handle;
}

static cudaError_t as_error(int status) { return status == 0 ? cudaSuccess : cudaErrorUnknown; }

cudaError_t potrf(int n, double* a, cudaStream_t stream) {
    struct Solver {
        cusolverDnHandle_t handle;
        double* work;
        int* info;
        int length;
    };
    static std::map<cudaStream_t, Solver> solvers; // A variant is loaded anew for each size.
    Solver& own = solvers[stream];
    if (own.handle == nullptr) {
        if (cusolverDnCreate(&own.handle) != CUSOLVER_STATUS_SUCCESS) return cudaErrorUnknown;
        cusolverDnSetStream(own.handle, stream);
        cusolverDnDpotrf_bufferSize(own.handle, CUBLAS_FILL_MODE_LOWER, n, a, n, &own.length);
        cudaMalloc(&own.work, (own.length + 1) * sizeof(double));
        cudaMalloc(&own.info, sizeof(int));
    }
    return as_error(cusolverDnDpotrf(own.handle, CUBLAS_FILL_MODE_LOWER, n, a, n, own.work, own.length, own.info));
}

cudaError_t trsm(int n, const double* l, double* b, cudaStream_t stream) {
    return as_error(cublasDtrsm(blas_on(stream), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
                                CUBLAS_DIAG_NON_UNIT, n, n, &one, l, n, b, n));
}

cudaError_t syrk(int n, const double* a, double* c, cudaStream_t stream) {
    return as_error(
        cublasDsyrk(blas_on(stream), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, n, n, &minus_one, a, n, &one, c, n));
}

cudaError_t gemm(int n, const double* a, const double* b, double* c, cudaStream_t stream) {
    return as_error(cublasDgemm(blas_on(stream), CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &minus_one, a, n, b, n, &one, c, n));
}
