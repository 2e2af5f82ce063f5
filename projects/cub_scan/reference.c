// The running sums, one after another. Unsigned sums wrap around, so every order of adding gives exactly these.
void running_sums(unsigned n, const unsigned* numbers, unsigned* sums) {
    unsigned sum = 0;
    for (unsigned i = 0; i < n; ++i) {
        sum += numbers[i];
        sums[i] = sum;
    }
}
