template <int Chains>
void sum(int quads, const unsigned* numbers, unsigned* total) {
    const long length = 4L * quads / Chains;
    unsigned all = 0;
#pragma omp parallel for reduction(+ : all)
    for (long i = 0; i < length; ++i) {
        for (int chain = 0; chain < Chains; ++chain) {
            all += numbers[chain * length + i];
        }
    }
    for (long i = length * Chains; i < 4L * quads; ++i) {
        all += numbers[i];
    }
    *total += all;
}
