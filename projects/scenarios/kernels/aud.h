// Three stages of one channel. A packet is 15 samples and their place, since work-items reach a pipe in any order.
#include <tutti/pipe.h>
#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__) && !defined(__HIP__)
#include <tutti/workgroups.h>
#endif
#include "dialect.h"

typedef struct { int place, samples[15]; } Block;

#define EACH_BLOCK(block, blocks) EACH_ITEM(item, 64, 64) for (int block = item; block < blocks; block += 64 * 64)

KERNEL void gain(int blocks, GLOBAL const int* signal, pipe_out(Block) raw) {
    EACH_BLOCK(place, blocks) {
        Block block = {place};
        for (int i = 0; i < 15; i++) block.samples[i] = signal[15 * place + i] * 3 / 2;
        write_pipe(raw, &block);
    }
}

// A one-pole low-pass filter, run back and forth over the block.
KERNEL void filter(int blocks, int passes, pipe_in(Block) raw, pipe_out(Block) smooth) {
    EACH_BLOCK(turn, blocks) {
        Block block;
        if (read_pipe(raw, &block) != 0) break;
        for (int pass = 0; pass < passes; pass++) {
            for (int i = 1; i < 15; i++) block.samples[i] += (block.samples[i - 1] - block.samples[i]) / 16;
            for (int i = 13; i >= 0; i--) block.samples[i] += (block.samples[i + 1] - block.samples[i]) / 16;
        }
        write_pipe(smooth, &block);
    }
}

KERNEL void limit(int blocks, int side, int passes, GLOBAL int* output, pipe_in(Block) smooth) {
    EACH_BLOCK(turn, blocks) {
        Block block;
        if (read_pipe(smooth, &block) != 0) break;
        for (int i = 0; i < 15; i++) {
            const int sample = block.samples[i];
            output[15 * block.place + i] = sample > 1500 ? 1500 : sample < -1500 ? -1500 : sample;
        }
    }
}
