// The plain product that OpenMP variants are verified against, summed in double precision.
#include <stdlib.h>

void sgemm(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
#pragma omp parallel for
    for (long row = 0; row < M; ++row) {
        double* sums = calloc(N, sizeof(double));
        for (long k = 0; k < K; ++k) {
            for (long column = 0; column < N; ++column) {
                sums[column] += (double)A[row * K + k] * B[k * N + column];
            }
        }
        for (long column = 0; column < N; ++column) {
            C[row * N + column] = (float)(alpha * sums[column] + beta * C[row * N + column]);
        }
        free(sums);
    }
}
