// The kernels of network.c, which gives ROWS_PER_THREAD and COLUMNS_PER_THREAD.

// out = in × weights
kernel void dense(global const float* in, global const float* weights, global float* out, int batch, int width) {
    const int row = get_global_id(1) * ROWS_PER_THREAD;
    const int column = get_global_id(0) * COLUMNS_PER_THREAD;
    float sums[ROWS_PER_THREAD][COLUMNS_PER_THREAD] = {{0}};
    for (int k = 0; k < width; ++k) {
#pragma unroll
        for (int r = 0; r < ROWS_PER_THREAD; ++r) {
#pragma unroll
            for (int c = 0; c < COLUMNS_PER_THREAD; ++c) {
                sums[r][c] += in[(row + r) * width + k] * weights[k * width + column + c];
            }
        }
    }
    for (int r = 0; r < ROWS_PER_THREAD; ++r) {
        for (int c = 0; c < COLUMNS_PER_THREAD; ++c) {
            out[(row + r) * width + column + c] = sums[r][c];
        }
    }
}

kernel void activate(global float* values, int count) {
    const int i = get_global_id(0);
    if (i < count) {
        values[i] = values[i] > 0 ? values[i] : 0.1f * values[i];
    }
}

// Each work-item scales a row, so that its mean square is 1.
kernel void normalize_rows(global const float* in, global float* out, int width) {
    const int first = get_global_id(0) * width;
    float squares = 0;
    for (int k = 0; k < width; ++k) {
        squares += in[first + k] * in[first + k];
    }
    for (int k = 0; k < width; ++k) {
        out[first + k] = in[first + k] * rsqrt(squares / width);
    }
}
