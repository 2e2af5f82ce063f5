// Raises a flag if any element may be wrong. The host then decides, so this may suspect too much but never too little.
// `type` is an ElementType: 0 to 7 are integers, then float16, bfloat16, float32 and float64.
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
    if (type == 11) {
        wide.bits = bits;
        return wide.value;
    }
    narrow.bits = (unsigned)(type == 9 ? bits << 16 : bits);
    if (type != 8) {
        return narrow.value;
    }
    const unsigned exponent = (narrow.bits >> 10) & 31, fraction = narrow.bits & 1023;
    const double sign = (narrow.bits & 0x8000) != 0 ? -1.0 : 1.0;
    narrow.bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    return sign * (exponent == 0 ? fraction / 16777216.0 : (double)narrow.value);
}

KERNEL void tutti_compare(GLOBAL const unsigned char* found, GLOBAL const unsigned char* expected, unsigned long count,
                          int type, int size, double absolute, double relative, GLOBAL int* suspect) {
    for (unsigned long i = INDEX(0, x); i < count; i += EXTENT(0, x)) {
        const unsigned long foundBits = bitsAt(found, i, size), expectedBits = bitsAt(expected, i, size);
        if (foundBits != expectedBits) {
            const double wanted = valueOf(expectedBits, type), error = fabs(valueOf(foundBits, type) - wanted);
            if (type < 8 || !(error <= absolute + relative * fabs(wanted) && error <= 1.7e308)) {
                *suspect = 1;
            }
        }
    }
}
