#include "problem.h"

void spmv(struct Problem problem, const int* starts, const int* columns, const float* values, const float* x, float* y) {
#pragma omp parallel for schedule(SCHEDULE, CHUNK)
    for (int row = 0; row < problem.rows; ++row) {
        float sum = 0;
#if SIMD
#pragma omp simd reduction(+ : sum)
#endif
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
            sum += values[entry] * x[columns[entry]];
        }
        y[row] = problem.scale * sum;
    }
}

void plain(struct Problem problem, const int* starts, const int* columns, const float* values, const float* x, float* y) {
    for (int row = 0; row < problem.rows; ++row) {
        double sum = 0;
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
            sum += (double)values[entry] * x[columns[entry]];
        }
        y[row] = (float)(problem.scale * sum);
    }
}
