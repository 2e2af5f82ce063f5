#include "product.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

namespace {

using Lanes = double __attribute__((vector_size(32)));

constexpr std::size_t tileRows = 6;
constexpr std::size_t tileColumns = 8;
constexpr std::size_t blockRows = 16 * tileRows;
constexpr std::size_t blockColumns = 8 * tileColumns;
constexpr std::size_t blockDepth = 256;

/// Adds a stretch of the depth to a tile, which stays in registers. `strip` is that part of B, packed.
void addToTile(const Product& p, std::size_t row, std::size_t column, std::size_t from, std::size_t length,
               const double* strip) {
    const double* a[tileRows];
    for (std::size_t i = 0; i < tileRows; ++i) {
        a[i] = p.a + std::min(row + i, p.rows - 1) * p.pitch + from;
    }
    Lanes sums[tileRows][2] = {};
    for (std::size_t k = 0; k < length; ++k) {
        Lanes left;
        Lanes right;
        std::memcpy(&left, strip + k * tileColumns, sizeof left);
        std::memcpy(&right, strip + k * tileColumns + 4, sizeof right);
        for (std::size_t i = 0; i < tileRows; ++i) {
            sums[i][0] += a[i][k] * left;
            sums[i][1] += a[i][k] * right;
        }
    }
    double tile[tileRows][tileColumns];
    std::memcpy(tile, sums, sizeof tile);
    for (std::size_t i = 0; i < std::min(tileRows, p.rows - row); ++i) {
        double* c = p.c + (row + i) * p.pitch + column;
        for (std::size_t j = 0; j < std::min(tileColumns, p.columns - column); ++j) {
            c[j] = tile[i][j] + (from == 0 ? 0 : c[j]);
        }
    }
}

void multiplyBlock(const Product& p, std::size_t top, std::size_t left) {
    double strip[blockDepth * tileColumns] = {};
    for (std::size_t from = 0; from < p.depth; from += blockDepth) {
        const std::size_t length = std::min(blockDepth, p.depth - from);
        for (std::size_t column = left; column < std::min(left + blockColumns, p.columns); column += tileColumns) {
            for (std::size_t k = 0; k < length; ++k) {
                std::copy_n(p.b + (from + k) * p.pitch + column, std::min(tileColumns, p.columns - column),
                            strip + k * tileColumns);
            }
            for (std::size_t row = top; row < std::min(top + blockRows, p.rows); row += tileRows) {
                addToTile(p, row, column, from, length, strip);
            }
        }
    }
}

std::vector<double> times(const double* matrix, std::size_t rows, std::size_t pitch, const std::vector<double>& x) {
    std::vector<double> result(rows);
    for (std::size_t i = 0; i < rows; ++i) {
        result[i] = std::inner_product(x.begin(), x.end(), matrix + i * pitch, 0.0);
    }
    return result;
}

} // namespace

void multiplyOnHost(const Product& product, int threads) {
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(threads)
    for (std::size_t top = 0; top < product.rows; top += blockRows) {
        for (std::size_t left = 0; left < product.columns; left += blockColumns) {
            multiplyBlock(product, top, left);
        }
    }
}

bool isRight(const Product& p) {
    std::mt19937_64 random(1);
    std::vector<double> x(p.columns);
    std::ranges::generate(x, [&] { return std::uniform_real_distribution(1.0, 2.0)(random); });
    const double tolerance = 1e-13 * static_cast<double>(p.depth * p.columns);
    return std::ranges::equal(times(p.c, p.rows, p.pitch, x),
                              times(p.a, p.rows, p.pitch, times(p.b, p.depth, p.pitch, x)),
                              [&](double got, double wanted) { return std::abs(got - wanted) <= tolerance; });
}
