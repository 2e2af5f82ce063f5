struct Gather {
    int n;
    const float* table;
    const int* indices;
    const float* bias;
    const unsigned char* wanted;
    float* out;
};

void gather(struct Gather job) {
    for (int i = 0; i < job.n; ++i) {
        job.out[i] = job.wanted[i] ? job.table[job.indices[i]] + (job.bias ? *job.bias : 0) : -1;
    }
}

void scale(float factor, int n, const float* x, float* y) {
    for (int i = 0; i < n; ++i) {
        y[i] = factor * x[i];
    }
}
