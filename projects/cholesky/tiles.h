// The steps of tiles.c for a GPU. tiles.cu and tiles.cl define the words in capitals.

// One block. Each column is finished before the next begins.
KERNEL void potrf(int n, GLOBAL double* a) {
    for (int j = 0; j < n; j++) {
        for (int i = j + THREAD(0); i < n; i += 256) {
            double sum = a[i * n + j];
            for (int k = 0; k < j; k++) sum -= a[i * n + k] * a[j * n + k];
            a[i * n + j] = sum;
        }
        BARRIER;
        const double pivot = sqrt(a[j * n + j]);
        BARRIER;
        for (int i = THREAD(0); i < n; i += 256) a[i * n + j] = i < j ? 0 : a[i * n + j] / pivot;
        BARRIER;
    }
}

// A block for each row.
KERNEL void trsm(int n, GLOBAL const double* l, GLOBAL double* b) {
    GLOBAL double* row = b + BLOCK(0) * n;
    for (int j = 0; j < n; j++) {
        const double x = row[j] / l[j * n + j];
        BARRIER;
        for (int k = j + THREAD(0); k < n; k += 128) row[k] = k == j ? x : row[k] - x * l[k * n + j];
        BARRIER;
    }
}

// A block of 16 x 16 threads for 32 x 32 elements of c.
HELPER void subtract(int n, GLOBAL const double* a, GLOBAL const double* b, GLOBAL double* c, IN_SHARED double* left,
                     IN_SHARED double* right) {
    const int x = THREAD(0), y = THREAD(1), top = 32 * BLOCK(1), first = 32 * BLOCK(0);
    double sums[2][2] = {{0, 0}, {0, 0}};
    for (int start = 0; start < n; start += 16) {
        for (int r = y; r < 32; r += 16) {
            left[r * 17 + x] = top + r < n && start + x < n ? a[(top + r) * n + start + x] : 0;
            right[r * 17 + x] = first + r < n && start + x < n ? b[(first + r) * n + start + x] : 0;
        }
        BARRIER;
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 2; j++) sums[i][j] += left[(y + 16 * i) * 17 + k] * right[(x + 16 * j) * 17 + k];
        BARRIER;
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            if (top + y + 16 * i < n && first + x + 16 * j < n) c[(top + y + 16 * i) * n + first + x + 16 * j] -= sums[i][j];
}

KERNEL void gemm(int n, GLOBAL const double* a, GLOBAL const double* b, GLOBAL double* c) {
    SHARED double left[32 * 17], right[32 * 17];
    subtract(n, a, b, c, left, right);
}

KERNEL void syrk(int n, GLOBAL const double* a, GLOBAL double* c) {
    SHARED double left[32 * 17], right[32 * 17];
    subtract(n, a, a, c, left, right);
}
