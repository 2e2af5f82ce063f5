// Runs on the host, whatever the device. It is passed the constant symbol, and has no need of local memory.
void convolve(int width, int height, const float* image, float* result, const float* weights) {
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            double sum = 0;
            for (int i = 0; i < 49; ++i) {
                sum += (double)image[(y + i / 7) * (width + 6) + x + i % 7] * weights[i];
            }
            result[y * width + x] = (float)sum;
        }
    }
}
