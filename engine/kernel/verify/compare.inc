// Raises a flag if any element may be wrong. The host then decides, so this may suspect too much but never too little.
// `type` is an ElementType: 0 to 8 are integers, then float8_e4m3, float8_e5m2, float16, bfloat16, float32 and float64.
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

FUNCTION unsigned long bitsAt(GLOBAL const unsigned char* data, unsigned long i, int size) {
    return size == 4   ? ((GLOBAL const unsigned*)data)[i]
           : size == 8 ? ((GLOBAL const unsigned long*)data)[i]
           : size == 2 ? ((GLOBAL const unsigned short*)data)[i]
                       : data[i];
}

FUNCTION double valueOf(unsigned long bits, int type) {
    union { unsigned bits; float value; } narrow;
    union { unsigned long bits; double value; } wide;
    double scale = 1;
    if (type == 14) {
        wide.bits = bits;
        return wide.value;
    }
    if (type == 9) { // Moved into a float16, it is 256 times too small. It has one NaN, and no infinity.
        const unsigned long rest = bits & 0x7f;
        bits = (bits & 0x80) << 8 | (rest == 0x7f ? 0x7fff : rest << 7);
        scale = 256;
    } else if (type == 10) { // It is the upper half of a float16.
        bits <<= 8;
    }
    narrow.bits = (unsigned)(type == 12 ? bits << 16 : bits);
    if (type >= 12) {
        return narrow.value;
    }
    const unsigned exponent = (narrow.bits >> 10) & 31, fraction = narrow.bits & 1023;
    const double sign = (narrow.bits & 0x8000) != 0 ? -scale : scale;
    narrow.bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    return sign * (exponent == 0 ? fraction / 16777216.0 : (double)narrow.value);
}

KERNEL void tutti_compare(GLOBAL const unsigned char* found, GLOBAL const unsigned char* expected, unsigned long count,
                          int type, int size, double absolute, double relative, GLOBAL int* suspect) {
    for (unsigned long i = INDEX(0, x); i < count; i += EXTENT(0, x)) {
        const unsigned long foundBits = bitsAt(found, i, size), expectedBits = bitsAt(expected, i, size);
        if (foundBits != expectedBits) {
            const double wanted = valueOf(expectedBits, type), error = fabs(valueOf(foundBits, type) - wanted);
            if (type < 9 || !(error <= absolute + relative * fabs(wanted) && error <= 1.7e308)) {
                *suspect = 1;
            }
        }
    }
}
