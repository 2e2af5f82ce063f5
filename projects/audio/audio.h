// What one output sample of the filter is, and the whole encoder, for every device.

// A long FIR filter, in fixed point. Each sample is independent of the others, which suits a GPU.
HELPER int filtered(int taps, GLOBAL const int* weights, GLOBAL const int* window) {
    int sum = 0;
    for (int k = 0; k < taps; k++) sum += weights[k] * window[k];
    return sum >> 8;
}

// Adaptive differential coding, to 4 bits. Each code depends on all before it, which suits a CPU.
HELPER void encodeAll(int n, GLOBAL const int* samples, GLOBAL unsigned char* codes) {
    int guess = 0, step = 16;
    for (int i = 0; i < n; i++) {
        const int error = samples[i] - guess;
        const int steps = (error < 0 ? -error : error) / step, level = steps > 7 ? 7 : steps;
        guess += (error < 0 ? -1 : 1) * (level * step + step / 2);
        step = step * (level < 4 ? 14 : 4 * level + 3) / 16;
        step = step < 8 ? 8 : step > 32768 ? 32768 : step;
        codes[i] = (error < 0 ? 8 : 0) | level;
    }
}
