// The four steps of a tiled Cholesky factorisation, each on one core. Tiles are n x n, by rows.
#include <math.h>

static double dot(int n, const double* x, const double* y) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < n; k++) sum += x[k] * y[k];
    return sum;
}

// a = L, where L L' = a.
void potrf(int n, double* a) {
    for (int i = 0; i < n; i++) {
        double* row = a + i * n;
        for (int j = 0; j < i; j++) row[j] = (row[j] - dot(j, row, a + j * n)) / a[j * n + j];
        row[i] = sqrt(row[i] - dot(i, row, row));
        for (int j = i + 1; j < n; j++) row[j] = 0;
    }
}

// b = X, where X l' = b.
void trsm(int n, const double* l, double* b) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) b[i * n + j] = (b[i * n + j] - dot(j, b + i * n, l + j * n)) / l[j * n + j];
}

// c -= a b'. Eight sums at a time share their loads.
void gemm(int n, const double* a, const double* b, double* c) {
    const int whole = n / 4 * 4;
    for (int i = 0; i < whole; i += 4) {
        for (int j = 0; j < whole; j += 2) {
            const double *x = a + i * n, *y = b + j * n;
            double p0 = 0, p1 = 0, p2 = 0, p3 = 0, q0 = 0, q1 = 0, q2 = 0, q3 = 0;
#pragma omp simd reduction(+ : p0, p1, p2, p3, q0, q1, q2, q3)
            for (int k = 0; k < n; k++) {
                p0 += x[k] * y[k], q0 += x[k] * y[n + k];
                p1 += x[n + k] * y[k], q1 += x[n + k] * y[n + k];
                p2 += x[2 * n + k] * y[k], q2 += x[2 * n + k] * y[n + k];
                p3 += x[3 * n + k] * y[k], q3 += x[3 * n + k] * y[n + k];
            }
            double* out = c + i * n + j;
            out[0] -= p0, out[n] -= p1, out[2 * n] -= p2, out[3 * n] -= p3;
            out[1] -= q0, out[n + 1] -= q1, out[2 * n + 1] -= q2, out[3 * n + 1] -= q3;
        }
    }
    for (int i = 0; i < n; i++)
        for (int j = i < whole ? whole : 0; j < n; j++) c[i * n + j] -= dot(n, a + i * n, b + j * n);
}

// c -= a a'.
void syrk(int n, const double* a, double* c) { gemm(n, a, a, c); }
