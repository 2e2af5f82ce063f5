#include "support/steps_project.h"

namespace tutti::test {

void makeStepsProject(TestProject& project) {
    project.write("work.lanai", "PARTS = [1, 2, 3]\nPAD = [0, 5]\nFAULT = [0]\npitch = 12 + PAD\n");
    project.write("sums.h", R"(
static void sum_part(int part, int pitch, GLOBAL const float* in, GLOBAL float* parts) {
    float sum = 0;
    for (int i = part % PARTS; i < 12; i += PARTS) sum += in[part / PARTS * pitch + i];
    if (FAULT != 1 || part != 5) parts[part + (FAULT == 2 && part == 8 * PARTS - 1)] = sum;
}
static void add_row(int row, GLOBAL const float* parts, GLOBAL float* out) {
    out[row] = 0;
    for (int i = 0; i < PARTS; i++) out[row] += parts[row * PARTS + i];
})");
    project.write("sums.c", R"(#define GLOBAL
#include "sums.h"
void first(int pitch, const float* in, float* parts) { for (int i = 0; i < 8 * PARTS; i++) sum_part(i, pitch, in, parts); }
void second(float* out, const float* parts) { for (int i = 0; i < 8; i++) add_row(i, parts, out); })");
    project.write("sums.cl", R"(#define GLOBAL __global
#include "sums.h"
__kernel void first(int pitch, GLOBAL const float* in, GLOBAL float* parts) { sum_part(get_global_id(0), pitch, in, parts); }
__kernel void second(GLOBAL float* out, GLOBAL const float* parts) { add_row(get_global_id(0), parts, out); })");
    project.write("reference.c", R"(void plain(int pitch, const float* in, float* out) {
    for (int row = 0; row < 8; row++) {
        out[row] = 0;
        for (int i = 0; i < 12; i++) out[row] += in[row * pitch + i];
    }
})");
    project.edit([](Json& kernel) {
        kernel = Json::parse(R"json({
            "name": "row_sums", "samples": 3,
            "arguments": [
                {"name": "pitch", "type": "int32", "value": "pitch"},
                {"name": "in", "type": "float32", "length": "8 * pitch", "fill": "i // pitch + i % pitch if i % pitch < 12 else 1e6"},
                {"name": "parts", "type": "float32", "length": "8 * PARTS", "access": "scratch"},
                {"name": "out", "type": "float32", "length": 8, "access": "write"}],
            "implementations": [
                {"source": "sums.c", "space": "work.lanai", "default": {"PARTS": 2, "PAD": 5, "FAULT": 0},
                 "steps": [{"function": "first", "arguments": ["pitch", "in", "parts"], "if": "PARTS > 1"},
                           {"function": "first", "arguments": ["pitch", "in", "out"], "if": "PARTS == 1"},
                           {"function": "second", "arguments": ["out", "parts"], "if": "PARTS > 1"}],
                 "reference": {"source": "reference.c", "function": "plain"}}]})json");
        Json openCl = kernel["implementations"][0];
        openCl.update({{"source", "sums.cl"}, {"block", {1}}, {"global", {"8 * PARTS"}}});
        openCl["steps"][2]["global"] = {8};
        kernel["implementations"].push_back(openCl);
    });
}

} // namespace tutti::test
