// C = A × B, or a block of it, in rows that lie `pitch` doubles apart.
#pragma once

#include <cstddef>

struct Product {
    const double* a;
    const double* b;
    double* c;
    std::size_t rows;
    std::size_t columns;
    std::size_t depth;
    std::size_t pitch;
};

void multiplyOnHost(const Product& product, int threads);

/// Compares C x with A (B x) for a random x, which finds any wrong element with no second multiplication.
bool isRight(const Product& product);
