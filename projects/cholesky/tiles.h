// The steps of tiles.c for a GPU. tiles.cu and tiles.cl define the words in capitals.

// One block. Each column is finished before the next begins.
KERNEL void potrf(int n, GLOBAL double* a) {
    for (int j = 0; j < n; j++) {
        for (int i = j + THREAD(0); i < n; i += 256) {
            double sum = a[j * n + i];
            for (int k = 0; k < j; k++) sum -= a[k * n + i] * a[k * n + j];
            a[j * n + i] = sum;
        }
        BARRIER;
        const double pivot = sqrt(a[j * n + j]);
        BARRIER;
        for (int i = j + THREAD(0); i < n; i += 256) a[j * n + i] /= pivot;
        BARRIER;
    }
}

// A block for each row.
KERNEL void trsm(int n, GLOBAL const double* l, GLOBAL double* b) {
    GLOBAL double* row = b + BLOCK(0);
    for (int j = 0; j < n; j++) {
        const double x = row[j * n] / l[j * n + j];
        BARRIER;
        for (int k = j + THREAD(0); k < n; k += 128) row[k * n] = k == j ? x : row[k * n] - x * l[j * n + k];
        BARRIER;
    }
}

// A block of 16 x 16 threads for 32 x 32 elements of c.
HELPER void subtract(int n, int lower, GLOBAL const double* a, GLOBAL const double* b, GLOBAL double* c,
                     IN_SHARED double* left, IN_SHARED double* right) {
    const int x = THREAD(0), y = THREAD(1), top = 32 * BLOCK(0), first = 32 * BLOCK(1);
    double sums[2][2] = {{0, 0}, {0, 0}};
    for (int start = 0; start < n; start += 16) {
        for (int r = x; r < 32; r += 16) {
            left[y * 32 + r] = top + r < n && start + y < n ? a[(start + y) * n + top + r] : 0;
            right[y * 32 + r] = first + r < n && start + y < n ? b[(start + y) * n + first + r] : 0;
        }
        BARRIER;
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 2; j++) sums[i][j] += left[k * 32 + x + 16 * i] * right[k * 32 + y + 16 * j];
        BARRIER;
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            const int row = top + x + 16 * i, column = first + y + 16 * j;
            if (row < n && column < n && (!lower || row >= column)) c[column * n + row] -= sums[i][j];
        }
}

KERNEL void gemm(int n, GLOBAL const double* a, GLOBAL const double* b, GLOBAL double* c) {
    SHARED double left[16 * 32], right[16 * 32];
    subtract(n, 0, a, b, c, left, right);
}

KERNEL void syrk(int n, GLOBAL const double* a, GLOBAL double* c) {
    SHARED double left[16 * 32], right[16 * 32];
    subtract(n, 1, a, a, c, left, right);
}
