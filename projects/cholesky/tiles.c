// The four steps of a tiled Cholesky factorisation, each on one core. Tiles are n x n, by columns, as LAPACK has them.
// Only the lower triangle of a tile on the diagonal is read or written.
#include <math.h>

// Takes factor * x from the rows of y from `first` on.
static void subtract(int first, int n, double factor, const double* x, double* y) {
#pragma omp simd
    for (int i = first; i < n; i++) y[i] -= factor * x[i];
}

// a = L, where L L' = a.
void potrf(int n, double* a) {
    for (int j = 0; j < n; j++) {
        double* column = a + j * n;
        for (int k = 0; k < j; k++) subtract(j, n, a[k * n + j], a + k * n, column);
        const double pivot = sqrt(column[j]);
        for (int i = j; i < n; i++) column[i] /= pivot;
    }
}

// b = X, where X l' = b.
void trsm(int n, const double* l, double* b) {
    for (int j = 0; j < n; j++) {
        for (int k = 0; k < j; k++) subtract(0, n, l[k * n + j], b + k * n, b + j * n);
        for (int i = 0; i < n; i++) b[j * n + i] /= l[j * n + j];
    }
}

// c -= a b', or only its lower triangle. Four columns of a at a time share the loads and stores of c.
static void update(int n, int lower, const double* a, const double* b, double* c) {
    const int whole = n / 4 * 4;
    for (int j = 0; j < n; j++) {
        double* column = c + j * n;
        const int first = lower ? j : 0;
        for (int k = 0; k < whole; k += 4) {
            const double* x = a + k * n;
            const double p = b[k * n + j], q = b[(k + 1) * n + j], r = b[(k + 2) * n + j], s = b[(k + 3) * n + j];
#pragma omp simd
            for (int i = first; i < n; i++) column[i] -= p * x[i] + q * x[n + i] + r * x[2 * n + i] + s * x[3 * n + i];
        }
        for (int k = whole; k < n; k++) subtract(first, n, b[k * n + j], a + k * n, column);
    }
}

void gemm(int n, const double* a, const double* b, double* c) { update(n, 0, a, b, c); }

void syrk(int n, const double* a, double* c) { update(n, 1, a, a, c); }
