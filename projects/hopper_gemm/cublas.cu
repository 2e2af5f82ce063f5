// The reference and the baseline: the same product by cuBLAS.
#include <cublas_v2.h>

cudaError_t cublasProduct(int M, int N, int K, const __nv_bfloat16* A, const __nv_bfloat16* B, __nv_bfloat16* C) {
    // Making a handle takes longer than the product, so it is kept for the next call.
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) {
        return cudaErrorInitializationError;
    }
    // cuBLAS is column-major, so it sees each matrix transposed. It is asked for transpose(C) = B x transpose(A).
    const float one = 1;
    const float zero = 0;
    const cublasStatus_t status =
        cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, N, M, K, &one, B, CUDA_R_16BF, K, A, CUDA_R_16BF, K, &zero, C,
                     CUDA_R_16BF, N, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    return status == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown;
}
