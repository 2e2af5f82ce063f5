// The blur is binomial over 9 by 9 pixels. The smoothing keeps this much of the pixel above.
#define TAPS 9
#define WEIGHTS {1 / 256.f, 8 / 256.f, 28 / 256.f, 56 / 256.f, 70 / 256.f, 56 / 256.f, 28 / 256.f, 8 / 256.f, 1 / 256.f}
#define KEPT 0.875f
