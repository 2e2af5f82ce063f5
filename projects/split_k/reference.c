// The plain product, summed in double precision. It needs no scratch, so it declares none.
#include <stdlib.h>

void product(int M, int N, int K, const float* A, const float* B, float* C) {
#pragma omp parallel for
    for (long row = 0; row < M; ++row) {
        double* sums = calloc(N, sizeof(double));
        for (long k = 0; k < K; ++k) {
            for (long column = 0; column < N; ++column) {
                sums[column] += (double)A[row * K + k] * B[k * N + column];
            }
        }
        for (long column = 0; column < N; ++column) {
            C[row * N + column] = (float)sums[column];
        }
        free(sums);
    }
}
