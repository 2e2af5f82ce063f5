#include <cublas_v2.h>

void copy_and_scale(float factor, int n, const float* x, float* y) {
    static cublasHandle_t handle;
    if (handle == nullptr) {
        cublasCreate(&handle);
    }
    const float zero = 0;
    cublasSgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &factor, x, n, &zero, y, n, y, n);
}
