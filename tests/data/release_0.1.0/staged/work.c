/* Every output is tiny. A STEP above 1 is a bug that leaves zeros, which release 0.1.0 did not notice. */
struct Bias { float value; };
float weights[4];

void work(int n, struct Bias bias, const float* in, volatile float* out, int* step) {
    for (int i = 0; i < n; ++i) out[i] = 0;
    for (int round = 0; round < ROUNDS; ++round)
        for (int i = 0; i < n; i += STEP) out[i] = (in[i] + bias.value) * weights[i % 4];
    *step = STEP;
}
